#include "events/vendor.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <perfmon/pfmlib_perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/lock.h"
#include "events/devices.h"
#include "events/encode.h"

/* The library may know more PMUs than the header that this was built with. */
#define MAX_PFM_PMUS (2 * PFM_PMU_MAX)

/* Its tables take a millisecond to relocate, which no other name should pay. It has no locks. */
static struct {
	typeof(pfm_get_os_event_encoding) *encode;
	typeof(pfm_get_pmu_info) *pmu_info;
	typeof(pfm_get_event_info) *event_info;
	typeof(pfm_get_event_attr_info) *attribute_info;
	typeof(pfm_get_event_next) *next;
	bool ready;
} pfm;

static void load(void)
{
	void *library = dlopen("libpfm.so.4", RTLD_LAZY | RTLD_LOCAL);
	typeof(pfm_initialize) *initialize;

	if (!library)
		return;
	initialize = dlsym(library, "pfm_initialize");
	pfm.encode = dlsym(library, "pfm_get_os_event_encoding");
	pfm.pmu_info = dlsym(library, "pfm_get_pmu_info");
	pfm.event_info = dlsym(library, "pfm_get_event_info");
	pfm.attribute_info = dlsym(library, "pfm_get_event_attr_info");
	pfm.next = dlsym(library, "pfm_get_event_next");
	pfm.ready = initialize() == PFM_SUCCESS;
}

bool vendor_available(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return pfm.ready;
}

/* Return: the event's index, or -1. */
static int look_up(const char *name, int default_modes, struct perf_event_attr *attr)
{
	pfm_perf_encode_arg_t argument = { .attr = attr, .size = sizeof(argument) };
	int result;

	*attr = (struct perf_event_attr){ .size = sizeof(*attr) };
	if (!vendor_available())
		return -1;
	library_lock();
	result = pfm.encode(name, default_modes, PFM_OS_PERF_EVENT, &argument);
	library_unlock();
	return result == PFM_SUCCESS ? argument.idx : -1;
}

static bool get_event(int index, pfm_event_info_t *info)
{
	*info = (pfm_event_info_t){ .size = sizeof(*info) };
	return index >= 0 && pfm.event_info(index, PFM_OS_NONE, info) == PFM_SUCCESS;
}

static bool get_pmu(int index, pfm_pmu_info_t *info)
{
	*info = (pfm_pmu_info_t){ .size = sizeof(*info) };
	return pfm.pmu_info(index, info) == PFM_SUCCESS;
}

/* libpfm4 encodes for one kind of core, so the others get its code only if it is common to all. */
static int encode_core(struct event *event, const char *name, struct event_code code)
{
	const struct core_pmus *core = pmus_core();
	int own = core->count == 1 ? 0 : pmus_core_index(code.type);

	for (int i = 0; i < core->count; i++) {
		event->terms[0].codes[i] = code;
		event->terms[0].codes[i].type = core->pmus[i].type;
		event->terms[0].codes[i].valid = i == own || (core->pmus[i].vendor == PMU_ARM &&
							      counter_is_common(code.config));
	}
	event->term_count = 1;
	if (own >= 0 && core->pmus[own].vendor != PMU_ARM && strstr(name, "::"))
		return encode_finish(event, own);
	return encode_finish(event, EVERY_CORE_PMU);
}

/* Modes were asked for if they stay the same under another default. */
static unsigned modes_asked(const char *name, const struct perf_event_attr *attr)
{
	struct perf_event_attr other;

	if (look_up(name, PFM_PLM0, &other) < 0 || other.exclude_user != attr->exclude_user)
		return 0;
	if (other.exclude_kernel != attr->exclude_kernel)
		return 0;
	/* Where a PMU has no hypervisor mode, libpfm4 turns it on along with the kernel's. */
	if (attr->exclude_user && attr->exclude_kernel)
		return EVENT_HYPERVISOR;
	return (attr->exclude_user ? 0 : EVENT_USER) | (attr->exclude_kernel ? 0 : EVENT_KERNEL);
}

int vendor_encode(struct event *event, const char *name, struct modifiers *modifiers)
{
	const struct named_event *named;
	struct perf_event_attr attr;
	struct event_code code;
	struct pmu pmu;

	if (look_up(name, PFM_PLM3, &attr) < 0)
		return -ENOENT;
	code = (struct event_code){ true, attr.type, attr.config, attr.config1, attr.config2, 0 };
	if (attr.type == PERF_TYPE_RAW || pmus_core_index(attr.type) >= 0) {
		modifiers->modes |= modes_asked(name, &attr);
		return encode_core(event, name, code);
	}
	named = names_find_generic(attr.type, attr.config);
	if (named) {
		modifiers->modes |= modes_asked(name, &attr);
		return encode_named(event, named, EVERY_CORE_PMU);
	}
	if (!pmus_find_type(attr.type, &pmu))
		return -ENOENT;
	return pmu_has_no_cpus(pmu.name) ? encode_no_cpus(event, &pmu)
					 : devices_encode(event, pmu.name, &pmu, code);
}

static bool pmu_has_event(const pfm_pmu_info_t *pmu, const char *name)
{
	size_t length = strcspn(name, ":.");
	pfm_event_info_t info;

	for (int index = pmu->first_event; get_event(index, &info); index = pfm.next(index))
		if (strncasecmp(info.name, name, length) == 0 && !info.name[length])
			return true;
	return false;
}

bool vendor_knows_elsewhere(const char *name)
{
	const char *separator = strstr(name, "::");
	size_t length = separator ? (size_t)(separator - name) : 0;
	bool elsewhere = false, here = false;

	if (!vendor_available())
		return false;
	library_lock();
	for (int i = 0; i < MAX_PFM_PMUS; i++) {
		pfm_pmu_info_t pmu;

		if (!get_pmu(i, &pmu) ||
		    (separator && (strncasecmp(pmu.name, name, length) != 0 || pmu.name[length])))
			continue;
		if (pmu_has_event(&pmu, separator ? separator + 2 : name))
			*(pmu.is_present ? &here : &elsewhere) = true;
	}
	library_unlock();
	return elsewhere && !here;
}

static bool get_mask(const pfm_event_info_t *info, int index, pfm_event_attr_info_t *mask)
{
	*mask = (pfm_event_attr_info_t){ .size = sizeof(*mask) };
	return pfm.attribute_info(info->idx, index, PFM_OS_NONE, mask) == PFM_SUCCESS &&
	       mask->type == PFM_ATTR_UMASK;
}

/* Return: the length of the event's name, if @name is that, "_" and one of its masks; else 0. */
static size_t length_before_mask(const pfm_event_info_t *info, const char *name)
{
	size_t length = strlen(info->name);
	pfm_event_attr_info_t mask;

	if (strncasecmp(info->name, name, length) != 0 || name[length] != '_')
		return 0;
	for (int i = 0; i < info->nattrs; i++)
		if (get_mask(info, i, &mask) && strcasecmp(mask.name, name + length + 1) == 0)
			return length;
	return 0;
}

bool vendor_respell(const char *name, char *text, size_t size)
{
	size_t length = 0;

	if (!strchr(name, '_') || !vendor_available())
		return false;
	library_lock();
	for (int i = 0; !length && i < MAX_PFM_PMUS; i++) {
		pfm_event_info_t info;
		pfm_pmu_info_t pmu;

		if (!get_pmu(i, &pmu) || pmu.type != PFM_PMU_TYPE_CORE)
			continue;
		for (int index = pmu.first_event; !length && get_event(index, &info);
		     index = pfm.next(index))
			length = length_before_mask(&info, name);
	}
	library_unlock();
	if (length)
		snprintf(text, size, "%.*s.%s", (int)length, name, name + length + 1);
	return length;
}

char *vendor_describe(const char *name, char *text, size_t size)
{
	struct perf_event_attr attr;
	int index = look_up(name, PFM_PLM3, &attr);
	pfm_event_info_t info;

	library_lock();
	snprintf(text, size, "%s", get_event(index, &info) && info.desc ? info.desc : "");
	library_unlock();
	return text;
}

/* The lock is dropped for each visit, as the visitor may parse the name. */
static void offer(const char *event, const char *mask, const char *description,
		  catalogue_visitor *visit, void *context)
{
	char name[EVENT_NAME_MAX + 1];
	struct catalogue_entry entry = { CATALOGUE_VENDOR, name, "",
					 description ? description : "" };
	struct perf_event_attr attr;

	snprintf(name, sizeof(name), "%s%s%s", event, *mask ? ":" : "", mask);
	library_unlock();
	if (look_up(name, PFM_PLM3, &attr) >= 0)
		visit(&entry, context);
	library_lock();
}

static void visit_event(const pfm_event_info_t *info, catalogue_visitor *visit, void *context)
{
	bool has_masks = false;

	for (int i = 0; i < info->nattrs; i++) {
		pfm_event_attr_info_t mask;

		if (get_mask(info, i, &mask)) {
			has_masks = true;
			offer(info->name, mask.name, mask.desc, visit, context);
		}
	}
	if (!has_masks)
		offer(info->name, "", info->desc, visit, context);
}

void vendor_visit(catalogue_visitor *visit, void *context)
{
	if (!vendor_available())
		return;
	library_lock();
	for (int i = 0; i < MAX_PFM_PMUS; i++) {
		pfm_event_info_t info;
		pfm_pmu_info_t pmu;

		if (!get_pmu(i, &pmu) || !pmu.is_present || pmu.type != PFM_PMU_TYPE_CORE)
			continue;
		for (int index = pmu.first_event; get_event(index, &info); index = pfm.next(index))
			visit_event(&info, visit, context);
	}
	library_unlock();
}
