#include "tools/cores/machine.h"

#include "base/error.h"
#include "events/pmus.h"
#include "host/host.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CPU_DIRECTORY "/sys/devices/system/cpu/cpu%d"
#define IDLE_STATE CPU_DIRECTORY "/cpuidle/state%zu"
#define FIRST_TABLE_BYTES 65536

static uint64_t figure(long number)
{
	return number < 0 ? STEADY_UNKNOWN : (uint64_t)number;
}

static uint64_t sibling_of(int cpu)
{
	struct cpus siblings;
	char list[256];

	host_text(list, sizeof(list), CPU_DIRECTORY "/topology/thread_siblings_list", cpu);
	if (cpus_parse(list, &siblings, NULL) < 0)
		return STEADY_UNKNOWN;
	cpus_for_each(sibling, &siblings)
	{
		if (sibling != cpu)
			return sibling;
	}
	return STEADY_UNKNOWN;
}

void machine_describe(int cpu, struct facts *facts)
{
	const struct core_pmus *pmus = pmus_core();

	for (int i = 0; pmus->count > 1 && i < pmus->count; i++)
		if (cpus_has(&pmus->pmus[i].cpus, cpu))
			(void)snprintf(facts->type, sizeof(facts->type), "%s", pmus->pmus[i].name);
	facts->capacity = figure(host_number(-1, CPU_DIRECTORY "/cpu_capacity", cpu));
	facts->sibling = sibling_of(cpu);
	for (size_t i = 0; i < MAX_IDLE_STATES; i++) {
		char name[sizeof(facts->idle_states[i].name)];

		if (host_text(name, sizeof(name), IDLE_STATE "/name", cpu, i) <= 0)
			break;
		facts_add_idle_state(facts, name)->latency_us =
			host_number(0, IDLE_STATE "/latency", cpu, i);
	}
}

/* Return: the whole of a file that grows with the machine, to free(); or NULL. */
static char *read_table(const char *path)
{
	for (size_t size = FIRST_TABLE_BYTES;; size *= 16) {
		char *text = malloc(size);
		ssize_t length = text ? host_file_read(path, text, size) : -ENOMEM;

		if (length >= 0 && (size_t)length + 1 < size)
			return text;
		free(text);
		if (length < 0)
			return NULL;
	}
}

/* Read the next number on this line. */
static bool next_number(const char **cursor, uint64_t *number)
{
	const char *start = *cursor + strspn(*cursor, " ");
	char *end;

	if (!isdigit((unsigned char)*start))
		return false;
	*number = strtoull(start, &end, 10);
	*cursor = end;
	return true;
}

uint64_t interrupts_of_cpu(const char *table, int cpu)
{
	const char *line = strchrnul(table, '\n');
	int columns = 0, column = -1;
	uint64_t total = 0;

	/* Offline CPUs have no column. */
	for (const char *name = table; (name = strstr(name, "CPU")) && name < line; columns++) {
		name += strlen("CPU");
		if (strtol(name, NULL, 10) == cpu)
			column = columns;
	}
	if (column < 0)
		return STEADY_UNKNOWN;
	for (; *line; line = strchrnul(line + 1, '\n')) {
		const char *cursor = line + 1 + strcspn(line + 1, ":\n");
		uint64_t number, own = 0;
		int found = 0;

		if (*cursor++ != ':')
			continue;
		for (; found < columns && next_number(&cursor, &number); found++)
			own = found == column ? number : own;
		/* Shorter rows, such as ERR, are for the whole machine. */
		total += found == columns ? own : 0;
	}
	return total;
}

static void read_sibling(uint64_t sibling, struct activity *activity)
{
	enum {
		IDLE = 3,
		IOWAIT,
		STEAL = 7
	};
	char *table = known(sibling) ? read_table("/proc/stat") : NULL;
	char label[32];
	int length = snprintf(label, sizeof(label), "\ncpu%d ", (int)sibling);
	const char *cursor = table ? strstr(table, label) : NULL;
	uint64_t ticks;

	activity->sibling_busy_ticks = activity->sibling_ticks = cursor ? 0 : STEADY_UNKNOWN;
	if (cursor)
		cursor += length;
	for (int field = 0; cursor && field < STEAL && next_number(&cursor, &ticks); field++) {
		activity->sibling_ticks += ticks;
		activity->sibling_busy_ticks += field == IDLE || field == IOWAIT ? 0 : ticks;
	}
	free(table);
}

void machine_activity(int cpu, const struct facts *facts, struct activity *activity)
{
	char *table = read_table("/proc/interrupts");

	activity->interrupts = table ? interrupts_of_cpu(table, cpu) : STEADY_UNKNOWN;
	free(table);
	for (size_t i = 0; i < facts->idle_state_count; i++)
		activity->idle_entries[i] = figure(host_number(-1, IDLE_STATE "/usage", cpu, i));
	read_sibling(facts->sibling, activity);
}

static uint64_t rise(uint64_t before, uint64_t after)
{
	return known(before) && known(after) && after >= before ? after - before : STEADY_UNKNOWN;
}

void machine_note_activity(int cpu, enum steady_phase phase, struct activity *activity,
			   struct facts *facts)
{
	struct activity before = *activity;

	machine_activity(cpu, facts, activity);
	figure_add(&facts->interrupts[phase], rise(before.interrupts, activity->interrupts));
	for (size_t i = 0; i < facts->idle_state_count; i++)
		figure_add(&facts->idle_states[i].entries[phase],
			   rise(before.idle_entries[i], activity->idle_entries[i]));
	if (phase != STEADY_PHASE_WARM)
		return;
	figure_add(&facts->sibling_ticks, rise(before.sibling_ticks, activity->sibling_ticks));
	figure_add(&facts->sibling_busy_ticks,
		   rise(before.sibling_busy_ticks, activity->sibling_busy_ticks));
}

static int get_affinity(struct cpus *cpus, struct steady_error *error)
{
	int status = host_affinity_get((cpu_set_t *)cpus, sizeof(*cpus));

	if (status < 0)
		return error_set(error, -status, "affinity",
				 "cannot read this thread's affinity: %s", strerror(-status));
	return 0;
}

static int set_affinity(const struct cpus *cpus)
{
	return host_affinity_set((const cpu_set_t *)cpus, sizeof(*cpus));
}

int machine_pin(int cpu, struct steady_error *error)
{
	struct cpus only = { 0 };

	cpus_add(&only, cpu);

	int status = set_affinity(&only);

	if (status < 0)
		return error_set(error, -status, "cpu-unavailable", "cannot move to CPU %d: %s",
				 cpu, strerror(-status));
	return 0;
}

int machine_keep_affinity(int (*work)(void *context, struct steady_error *error), void *context,
			  struct steady_error *error)
{
	struct cpus original = { 0 };
	int status = get_affinity(&original, error);

	if (status < 0)
		return status;
	status = work(context, error);
	set_affinity(&original);
	return status;
}

/* Ask for every CPU: the kernel grants those of the cpuset, isolated ones included. */
static int find_permitted(void *permitted, struct steady_error *error)
{
	struct cpus all;

	memset(&all, 0xff, sizeof(all));
	set_affinity(&all);
	return get_affinity(permitted, error);
}

static int refuse_cpu(int cpu, const struct cpus *permitted, struct steady_error *error)
{
	struct cpus online;
	char list[256];

	host_text(list, sizeof(list), "/sys/devices/system/cpu/online");

	bool is_online = cpus_parse(list, &online, NULL) == 0 && cpus_has(&online, cpu);

	error_set(error, EINVAL, "cpu-unavailable", "CPU %d %s", cpu,
		  is_online ? "is outside this process's cpuset" : "is offline or does not exist");
	error_set_remedy(error, "choose among CPUs %s", cpus_format(permitted, list, sizeof(list)));
	return -EINVAL;
}

int machine_choose_cpus(const char *list, struct cpus *chosen, struct steady_error *error)
{
	struct cpus permitted = { 0 };

	*chosen = permitted;
	if (!list)
		return get_affinity(chosen, error);

	int status = cpus_parse(list, chosen, error);

	if (status == 0 && !cpus_count(chosen))
		status = error_set(error, EINVAL, "bad-cpu-list", "the list of CPUs is empty");
	if (status == 0)
		status = machine_keep_affinity(find_permitted, &permitted, error);
	if (status < 0)
		return status;
	cpus_for_each(cpu, chosen)
	{
		if (!cpus_has(&permitted, cpu))
			return refuse_cpu(cpu, &permitted, error);
	}
	return 0;
}
