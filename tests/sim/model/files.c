/* The machine's sysfs and procfs. What concerns only the process comes from the real ones. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/pmus.h"
#include "model.h"
#include "wrap.h"

#define MAX_FILES 256
#define CPU_DIRECTORY "/sys/devices/system/cpu"

WRAPS(host_file_read);
WRAPS(host_directory_visit);

static struct file {
	char path[128], text[256];
} files[MAX_FILES];
static int file_count;

static struct file *find(const char *path)
{
	for (int i = 0; i < file_count; i++)
		if (strcmp(files[i].path, path) == 0)
			return &files[i];
	return NULL;
}

void sim_write_file(const char *text, const char *path_format, ...)
{
	struct file file, *slot;
	va_list arguments;

	va_start(arguments, path_format);
	vsnprintf(file.path, sizeof(file.path), path_format, arguments);
	va_end(arguments);
	snprintf(file.text, sizeof(file.text), "%s\n", text);
	slot = find(file.path);
	if (!slot && file_count == MAX_FILES)
		abort();
	*(slot ? slot : &files[file_count++]) = file;
}

static const char *cpu_list(unsigned cpus)
{
	return cpus == 0xf ? "0-3" : cpus == 0x3 ? "0-1" : cpus ? "2-3" : "";
}

static void create_pmu(const struct core_model *core)
{
	bool small = strcmp(core->pmu, "cpu_atom") == 0;
	bool skylake = core->name && strcmp(core->name, "skylake") == 0;
	const char *const contents[][2] = {
		{ "format/event", core->amd ? "config:0-7,32-35" : "config:0-7" },
		{ "format/umask", "config:8-15" },
		{ "format/edge", "config:18" },
		{ "format/inv", "config:23" },
		{ "format/cmask", "config:24-31" },
		{ "format/offcore_rsp", core->amd ? NULL : "config1:0-63" },
		{ "format/ldlat", core->amd ? NULL : "config1:0-15" },
		{ "format/any", core->amd ? NULL : "config:21" },
		{ "events/instructions", "event=0xc0" },
		{ "events/cpu-cycles", core->amd ? "event=0x76" : "event=0x3c" },
		{ "events/mem-loads", core->amd ? NULL : "event=0xcd,umask=0x1,ldlat=3" },
		{ "events/slots", core->fixed > 3 ? "event=0x00,umask=0x4" : NULL },
		{ "events/topdown-retiring", core->fixed > 3 ? "event=0x00,umask=0x80"
					     : small	     ? "event=0xc2,umask=0x0"
							     : NULL },
		{ "events/topdown-total-slots", skylake ? "event=0x3c,umask=0x0,any=1" : NULL },
		{ "events/topdown-total-slots.scale", skylake ? "2" : NULL },
		{ "caps/pmu_name", core->name },
		{ "perf_event_mux_interval_ms", "4" },
		{ "cpus", strcmp(core->pmu, "cpu") == 0 ? NULL : cpu_list(core->cpus) },
	};
	char type[16];

	snprintf(type, sizeof(type), "%u", core->type);
	sim_write_file(type, PMUS_DIRECTORY "/%s/type", core->pmu);
	for (size_t i = 0; i < sizeof(contents) / sizeof(*contents); i++)
		if (contents[i][1])
			sim_write_file(contents[i][1], PMUS_DIRECTORY "/%s/%s", core->pmu,
				       contents[i][0]);
}

static void create_cpus(const struct machine *machine)
{
	char text[256];

	sim_write_file("0-3", CPU_DIRECTORY "/online");
	sim_write_file("0-3", CPU_DIRECTORY "/present");
	sim_write_file("0-3", CPU_DIRECTORY "/possible");
	sim_write_file(machine->no_smt ? "0" : "1", CPU_DIRECTORY "/smt/active");
	sim_write_file(machine->no_smt ? "notsupported" : "on", CPU_DIRECTORY "/smt/control");
	for (int cpu = 0; cpu < SIM_CPUS; cpu++) {
		snprintf(text, sizeof(text), machine->no_smt ? "%d" : "%d-%d",
			 machine->no_smt ? cpu : cpu & ~1, cpu | 1);
		sim_write_file(text, CPU_DIRECTORY "/cpu%d/topology/thread_siblings_list", cpu);
	}
	snprintf(text, sizeof(text),
		 "processor\t: 0\nvendor_id\t: %s\ncpu family\t: %d\nmodel\t\t: %d\n"
		 "model name\t: simulated %s\nflags\t\t: fpu tsc%s",
		 machine->cores[0].amd ? "AuthenticAMD" : "GenuineIntel", machine->family,
		 machine->model, machine->name, machine->guest ? " hypervisor" : "");
	sim_write_file(text, "/proc/cpuinfo");
}

void files_create(void)
{
	file_count = 0;
	sim_write_file("1", PMUS_DIRECTORY "/software/type");
	for (int i = 0; i < 2 && world.machine->cores[i].pmu; i++)
		create_pmu(&world.machine->cores[i]);
	create_cpus(world.machine);
	sim_write_file("2", "/proc/sys/kernel/perf_event_paranoid");
	sim_write_file("0", "/proc/sys/kernel/nmi_watchdog");
}

static bool is_simulated(const char *path)
{
	return strncmp(path, "/sys/", 5) == 0 || strncmp(path, "/proc/sys/", 10) == 0 || find(path);
}

ssize_t WRAP(host_file_read)(const char *path, char *text, size_t size)
{
	const struct file *file = find(path);

	if (!is_simulated(path))
		return REAL(host_file_read)(path, text, size);
	snprintf(text, size, "%s", file ? file->text : "");
	return file ? (ssize_t)strlen(text) : -ENOENT;
}

static bool is_first_with_prefix(int index, size_t length)
{
	for (int i = 0; i < index; i++)
		if (strncmp(files[i].path, files[index].path, length) == 0 &&
		    files[i].path[length] == '/')
			return false;
	return true;
}

int WRAP(host_directory_visit)(const char *path, int (*visit)(const char *name, void *context),
			       void *context)
{
	size_t length = strlen(path);
	int result = -ENOENT;

	if (!is_simulated(path))
		return REAL(host_directory_visit)(path, visit, context);
	for (int i = 0; i < file_count && (!result || result == -ENOENT); i++) {
		char name[sizeof(files->path)];

		if (strncmp(files[i].path, path, length) != 0 || files[i].path[length] != '/')
			continue;
		snprintf(name, sizeof(name), "%s", files[i].path + length + 1);
		*strchrnul(name, '/') = '\0';
		if (is_first_with_prefix(i, length + 1 + strlen(name)))
			result = visit(name, context);
	}
	return result;
}
