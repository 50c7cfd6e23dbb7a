/* The PMUs of the package: its energy meter, and two memory controllers. */
#include <errno.h>
#include <stdio.h>

#include "events/pmus.h"
#include "model.h"

#define RAPL_PACKAGE 2

static const struct device_model devices[] = {
	{ "power", "0", 20, 1 },
	{ "uncore_imc_0", "0", 21, SIM_IMC_0 },
	{ "uncore_imc_1", "2", 22, SIM_IMC_1 },
	{ "uncore_imc_free_running_0", "0", 23, 1 },
};

void sim_add_devices(void)
{
	for (size_t i = 0; i < sizeof(devices) / sizeof(*devices); i++) {
		char type[16];

		snprintf(type, sizeof(type), "%u", devices[i].type);
		sim_write_file(type, PMUS_DIRECTORY "/%s/type", devices[i].pmu);
		sim_write_file(devices[i].cpumask, PMUS_DIRECTORY "/%s/cpumask", devices[i].pmu);
		sim_write_file("config:0-7", PMUS_DIRECTORY "/%s/format/event", devices[i].pmu);
	}
	sim_write_file("event=0x02", PMUS_DIRECTORY "/power/events/energy-pkg");
	sim_write_file("2.3283064365386962890625e-10",
		       PMUS_DIRECTORY "/power/events/energy-pkg.scale");
}

/*
 * rapl_pmu_event_init() refuses a task, and a domain that the CPU lacks. perf_try_init_event()
 * refuses any exclude bit on a PMU that has PERF_PMU_CAP_NO_EXCLUDE, as all of these do.
 */
int device_decode(struct sim_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	for (size_t i = 0; i < sizeof(devices) / sizeof(*devices); i++)
		if (devices[i].type == attr->type)
			event->device = &devices[i];
	if (!event->device)
		return -ENOENT;
	if (!event->cpu_wide || attr->exclude_user || attr->exclude_kernel || attr->exclude_hv)
		return -EINVAL;
	return event->device == devices && attr->config != RAPL_PACKAGE ? -EINVAL : 0;
}
