#include "tools/cores/machine.h"

#include "events/pmus.h"
#include "host/host.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_TABLE_BYTES 65536

static uint64_t figure(long number)
{
	return number < 0 ? STEADY_UNKNOWN : (uint64_t)number;
}

static uint64_t sibling_of(int cpu)
{
	struct cpus siblings;

	host_cpus(&siblings, CPU_DIRECTORY "/cpu%d/topology/thread_siblings_list", cpu);
	cpus_for_each(sibling, &siblings)
	{
		if (sibling != cpu)
			return sibling;
	}
	return STEADY_UNKNOWN;
}

void machine_describe(int cpu, struct core_facts *facts)
{
	const struct core_pmus *pmus = pmus_core();

	for (int i = 0; pmus->count > 1 && i < pmus->count; i++)
		if (cpus_has(&pmus->pmus[i].cpus, cpu))
			(void)snprintf(facts->type, sizeof(facts->type), "%s", pmus->pmus[i].name);
	facts->capacity = figure(host_number(-1, CPU_DIRECTORY "/cpu%d/cpu_capacity", cpu));
	facts->sibling = sibling_of(cpu);
	for (int i = 0; i < MAX_IDLE_STATES; i++) {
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

void machine_activity(int cpu, const struct core_facts *facts, struct activity *activity)
{
	char *table = read_table("/proc/interrupts");

	activity->interrupts = table ? interrupts_of_cpu(table, cpu) : STEADY_UNKNOWN;
	free(table);
	for (size_t i = 0; i < facts->idle_state_count; i++)
		activity->idle_entries[i] =
			figure(host_number(-1, IDLE_STATE "/usage", cpu, (int)i));
	read_sibling(facts->sibling, activity);
}

static uint64_t rise(uint64_t before, uint64_t after)
{
	return known(before) && known(after) && after >= before ? after - before : STEADY_UNKNOWN;
}

void machine_note_activity(int cpu, enum steady_phase phase, struct activity *activity,
			   struct core_facts *facts)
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
