/* What makes times vary, although every count is right. */
#include <errno.h>
#include <string.h>

#include "base/cpus.h"
#include "base/error.h"
#include "host/host.h"
#include "tools/doctor/findings.h"

#define LIST_SIZE 64

/* Return: the empty set if the file is absent. */
static struct cpus read_cpus(const char *name)
{
	struct cpus cpus;

	host_cpus(&cpus, CPU_DIRECTORY "/%s", name);
	return cpus;
}

int check_governor(struct steady_error *why)
{
	struct cpus online = read_cpus("online"), scaled = { 0 };
	char governor[32], first[32] = "", list[LIST_SIZE];

	cpus_for_each(cpu, &online)
	{
		if (host_text(governor, sizeof(governor),
			      CPU_DIRECTORY "/cpu%d/cpufreq/scaling_governor", cpu) <= 0 ||
		    !strcmp(governor, "performance"))
			continue;
		if (!first[0])
			memcpy(first, governor, sizeof(first));
		if (!strcmp(first, governor))
			cpus_add(&scaled, cpu);
	}
	if (!first[0])
		return 0;
	error_set(why, EAGAIN, "governor",
		  "the frequency governor is %s on CPUs %s, so work after a pause starts slowly",
		  first, cpus_format(&scaled, list, sizeof(list)));
	error_set_remedy(why, "until the next boot: `echo performance | sudo tee " CPU_DIRECTORY
			      "/cpufreq/policy*/scaling_governor`");
	return 1;
}

struct deep_idle_state {
	int cpu, index;
	long latency_us;
};

/* States are numbered from the shallowest. */
static struct deep_idle_state deepest_enabled_state(int cpu)
{
	struct deep_idle_state deepest = { .cpu = cpu };

	for (int index = 0;; index++) {
		long latency_us = host_number(-1, IDLE_STATE "/latency", cpu, index);

		if (latency_us < 0)
			return deepest;
		if (latency_us > DEEP_IDLE_US && !host_number(0, IDLE_STATE "/disable", cpu, index))
			deepest = (struct deep_idle_state){ cpu, index, latency_us };
	}
}

int check_idle_states(struct steady_error *why)
{
	struct cpus online = read_cpus("online"), deep = { 0 };
	struct deep_idle_state worst = { 0 };
	char name[32], list[LIST_SIZE];

	cpus_for_each(cpu, &online)
	{
		struct deep_idle_state state = deepest_enabled_state(cpu);

		if (state.latency_us)
			cpus_add(&deep, cpu);
		if (state.latency_us > worst.latency_us)
			worst = state;
	}
	if (!worst.latency_us)
		return 0;
	if (host_text(name, sizeof(name), IDLE_STATE "/name", worst.cpu, worst.index) < 0)
		name[0] = '\0';
	error_set(why, EAGAIN, "deep-idle",
		  "CPUs %s may enter deep idle states; the deepest, %s, takes %ld us to leave",
		  cpus_format(&deep, list, sizeof(list)), name, worst.latency_us);
	/* The device reads "0\n" as text. It would take exactly four bytes as a binary number. */
	error_set_remedy(why, "keep out of them until you press Ctrl-C: `sudo sh -c 'exec "
			      ">/dev/cpu_dma_latency; echo 0; sleep infinity'`");
	return 1;
}

int check_smt(struct steady_error *why)
{
	if (host_number(0, CPU_DIRECTORY "/smt/active") != 1)
		return 0;
	error_set(why, EAGAIN, "smt",
		  "SMT is on (smt/active is 1), so work on one CPU slows the others of its core");
	error_set_remedy(why, "leave the sibling idle, or until the next boot: `echo off | sudo "
			      "tee " CPU_DIRECTORY "/smt/control`");
	return 1;
}

int check_isolation(struct steady_error *why)
{
	struct cpus online = read_cpus("online"), isolated = read_cpus("isolated"), last = { 0 };
	int count = cpus_count(&online), spare = -1;
	char text[LIST_SIZE], others[256];

	/* Since Linux 6.7, a cpuset partition can also isolate CPUs. */
	if (count < 2 || cpus_count(&isolated) ||
	    host_text(text, sizeof(text), "/sys/fs/cgroup/cpuset.cpus.isolated") > 0)
		return 0;
	cpus_for_each(cpu, &online) spare = cpu;
	cpus_add(&last, spare);
	cpus_subtract(&online, &last);
	error_set(why, EAGAIN, "no-isolation",
		  "none of the %d CPUs is isolated, so other tasks can interrupt timed work",
		  count);
	error_set_remedy(why,
			 "time on CPU %d, and either boot with isolcpus=%d or keep services off it "
			 "until the next boot: `sudo systemctl set-property --runtime system.slice "
			 "AllowedCPUs=%s`",
			 spare, spare, cpus_format(&online, others, sizeof(others)));
	return 1;
}
