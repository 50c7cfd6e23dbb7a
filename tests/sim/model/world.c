/* What tests can do to the machine. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "events/pmus.h"
#include "model.h"
#include "perf/trial.h"

#define RIVAL_EVENT 0x01a8 /* on any general counter of every model */

struct world world;
struct sim_statistics sim_statistics;

void sim_boot(const char *machine)
{
	while (world.event_count) {
		if (world.events[0]->fd >= 0)
			close(world.events[0]->fd);
		event_close(world.events[0]);
	}
	world = (struct world){ .machine = machine_find(machine),
				.now = SIM_TICK_NS,
				.affinity = (1 << SIM_CPUS) - 1,
				.cpu_at_rdpmc = -1,
				.paranoid = -1 };
	if (!world.machine) {
		fprintf(stderr, "the simulator has no machine called %s\n", machine);
		abort();
	}
	sim_statistics = (struct sim_statistics){ 0 };
	files_create();
	pmus_forget();
	trial_forget();
}

void sim_run(uint64_t ns)
{
	schedule_advance(ns, true);
}

void sim_run_in_kernel(uint64_t ns)
{
	schedule_advance(ns, false);
}

static void count_software_event(uint64_t config)
{
	for_each_event (event)
		if (!event->core && event->attr.config == config && event->state == STATE_ACTIVE &&
		    !event->attr.exclude_kernel && (event->cpu < 0 || event->cpu == world.cpu))
			event->count_1024 += 1024;
}

static void leave_and_return(uint64_t ns, int cpu)
{
	bool moved = cpu != world.cpu;

	count_software_event(PERF_COUNT_SW_CONTEXT_SWITCHES);
	world.asleep = true;
	schedule_all();
	schedule_advance(ns, false);
	world.asleep = false;
	world.cpu = cpu;
	schedule_all();
	if (moved)
		count_software_event(PERF_COUNT_SW_CPU_MIGRATIONS);
}

void sim_sleep(uint64_t ns)
{
	leave_and_return(ns, world.cpu);
}

void sim_migrate(int cpu)
{
	if (cpu != world.cpu)
		leave_and_return(0, cpu);
}

void sim_migrate_at_rdpmc(int cpu)
{
	world.cpu_at_rdpmc = cpu;
}

void sim_set_kernel(const char *release, unsigned quirks)
{
	sim_write_file(release, "/proc/sys/kernel/osrelease");
	world.kernel_quirks = quirks;
}

void sim_host_allows(const uint64_t *events)
{
	world.allowed = events;
}

void sim_miscount(uint64_t raw, unsigned percent)
{
	world.miscounted = raw;
	world.miscount_percent = percent;
}

void sim_forbid_user_reads(void)
{
	world.no_user_reads = true;
}

void sim_speculate_on_locks(void)
{
	world.speculates_on_locks = true;
}

static void pin_on_every_cpu(bool cycles)
{
	for (int cpu = 0; cpu < SIM_CPUS; cpu++) {
		const struct core_model *cores = world.machine->cores;
		uint64_t type = cores[!(cores[0].cpus >> cpu & 1)].type;
		struct perf_event_attr attr = { .type = cycles ? PERF_TYPE_HARDWARE : type,
						.config = cycles ? type << 32 : RIVAL_EVENT,
						.pinned = 1 };
		struct sim_event *event;

		if (event_open(&attr, -1, cpu, NULL, &event))
			abort();
	}
}

void sim_start_watchdog(void)
{
	pin_on_every_cpu(true);
	sim_write_file("1", "/proc/sys/kernel/nmi_watchdog");
}

void sim_rival_pins(int counters)
{
	for (int i = world.event_count - 1; i >= 0; i--)
		if (world.events[i]->fd < 0 && world.events[i]->raw == RIVAL_EVENT)
			event_close(world.events[i]);
	while (counters-- > 0)
		pin_on_every_cpu(false);
}

void sim_sibling_counts_loads(void)
{
	world.sibling_corrupts = true;
}

void sim_drop_privilege(int paranoid)
{
	char level[16];

	world.paranoid = paranoid;
	snprintf(level, sizeof(level), "%d", paranoid);
	sim_write_file(level, "/proc/sys/kernel/perf_event_paranoid");
}

void sim_delay_next_read(uint64_t ns)
{
	world.read_delay_ns = ns;
}

void sim_fail_opens(int successes, int code)
{
	world.opens_left = successes;
	world.open_failure = code;
}
