#include "tools/cores/affinity.h"

#include "base/error.h"
#include "host/host.h"

#include <errno.h>
#include <string.h>

static int get_affinity(struct cpus *cpus, struct steady_error *error)
{
	int status = host_affinity_get(cpus);

	if (status < 0)
		return error_set(error, -status, "affinity",
				 "cannot read this thread's affinity: %s", strerror(-status));
	return 0;
}

int affinity_pin(int cpu, struct steady_error *error)
{
	struct cpus only = { 0 };

	cpus_add(&only, cpu);

	int status = host_affinity_set(&only);

	if (status < 0)
		return error_set(error, -status, "cpu-unavailable", "cannot move to CPU %d: %s",
				 cpu, strerror(-status));
	return 0;
}

int affinity_keep(int (*work)(void *context, struct steady_error *error), void *context,
		  struct steady_error *error)
{
	struct cpus original = { 0 };
	int status = get_affinity(&original, error);

	if (status < 0)
		return status;
	status = work(context, error);
	host_affinity_set(&original);
	return status;
}

/* Ask for every CPU: the kernel grants those of the cpuset, isolated ones included. */
static int find_permitted(void *permitted, struct steady_error *error)
{
	struct cpus all;

	memset(&all, 0xff, sizeof(all));
	host_affinity_set(&all);
	return get_affinity(permitted, error);
}

static int refuse_cpu(int cpu, const struct cpus *permitted, struct steady_error *error)
{
	struct cpus online;
	char list[256];
	bool is_online = host_cpus(&online, CPU_DIRECTORY "/online") && cpus_has(&online, cpu);

	error_set(error, EINVAL, "cpu-unavailable", "CPU %d %s", cpu,
		  is_online ? "is outside this process's cpuset" : "is offline or does not exist");
	error_set_remedy(error, "choose among CPUs %s", cpus_format(permitted, list, sizeof(list)));
	return -EINVAL;
}

int affinity_choose_cpus(const char *list, struct cpus *chosen, struct steady_error *error)
{
	struct cpus permitted = { 0 };

	*chosen = permitted;
	if (!list)
		return get_affinity(chosen, error);

	int status = cpus_parse(list, chosen, error);

	if (status == 0 && !cpus_count(chosen))
		status = error_set(error, EINVAL, "bad-cpu-list", "the list of CPUs is empty");
	if (status == 0)
		status = affinity_keep(find_permitted, &permitted, error);
	if (status < 0)
		return status;
	cpus_for_each(cpu, chosen)
	{
		if (!cpus_has(&permitted, cpu))
			return refuse_cpu(cpu, &permitted, error);
	}
	return 0;
}
