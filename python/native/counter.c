/* A list of events: the sets that are open for it, and what an empty block adds to each event. */
#include "binding.h"

#include <structmember.h>

/*
 * The interpreter ends a `with` block by one route until it has specialised that code, and by a
 * cheaper one afterwards. A route is known by the address that it calls us from.
 */
#define MAX_ROUTES 8

struct counter {
	PyObject ob_base;
	char *list; /* NULL for a meter, which also yields costs */
	struct steady_options options;
	size_t size;
	PyObject *events; /* a list of (name, unit) */
	struct lease *idle;
	char calibrating; /* the blocks that end now are empty ones */
	size_t route_count;
	const void *routes[MAX_ROUTES];
	uint64_t *overheads; /* by route, then by event */
};

static struct lease *lease_open(const struct counter *counter)
{
	struct steady_meter meter = { 0 };
	void *pools = counter->list ? NULL : pools_settle();
	struct lease *lease = NULL;

	if (counter->list)
		meter.set = steady_open(counter->list, &counter->options, &meter.error);
	else
		steady_meter_open_events(&meter, steady_gate_events());
	if (meter.set)
		lease = malloc(sizeof(*lease) + steady_size(meter.set) * sizeof(*lease->readings));
	if (!lease) {
		if (meter.set)
			PyErr_NoMemory();
		else
			raise_error(&meter.error);
		steady_meter_close(&meter);
		pools_release(pools);
		return NULL;
	}
	lease->meter = meter;
	lease->pools = pools;
	return lease;
}

void lease_close(struct lease *lease)
{
	steady_meter_close(&lease->meter);
	pools_release(lease->pools);
	free(lease);
}

struct lease *counter_borrow(struct counter *counter)
{
	struct lease *lease = counter->idle;

	if (!lease)
		return lease_open(counter);
	counter->idle = lease->next;
	return lease;
}

void counter_give_back(struct counter *counter, struct lease *lease)
{
	/* Opening a meter is what settles the process for a block, so none is used twice. */
	if (!counter->list) {
		lease_close(lease);
		return;
	}
	lease->next = counter->idle;
	counter->idle = lease;
}

/* Return: the overhead of each event, or NULL for a route that calibration did not take. */
static uint64_t *overheads_of(struct counter *counter, const void *route)
{
	uint64_t *overheads = counter->overheads;

	for (size_t i = 0; i < counter->route_count; i++, overheads += counter->size)
		if (counter->routes[i] == route)
			return overheads;
	if (!counter->calibrating || counter->route_count == MAX_ROUTES)
		return NULL;
	counter->routes[counter->route_count++] = route;
	return memset(overheads, 0xff, counter->size * sizeof(*overheads));
}

/* Only the translator's counts repeat exactly, so only they can be corrected. */
static void leave_out(struct steady_reading *reading, uint64_t *overhead, bool calibrating)
{
	bool exact =
		reading->source == STEADY_SOURCE_TRANSLATOR && reading->status == STEADY_COUNTED;

	if (calibrating)
		*overhead = exact ? Py_MIN(*overhead, reading->value) : 0;
	else if (reading->source == STEADY_SOURCE_TRANSLATOR)
		reading->value -= Py_MIN(*overhead, reading->value);
}

static PyObject *text_or_none(const char *text)
{
	return text ? PyUnicode_DecodeFSDefault(text) : Py_NewRef(Py_None);
}

static PyObject *readings_tuple(const struct steady_reading *readings, size_t count)
{
	PyObject *tuple = PyTuple_New((Py_ssize_t)count);

	for (size_t i = 0; tuple && i < count; i++) {
		const struct steady_reading *reading = &readings[i];
		PyObject *item = Py_BuildValue(
			"KiidNNN", (unsigned long long)reading->value, reading->status,
			reading->source, reading->coverage, text_or_none(reading->cause),
			text_or_none(reading->detail), text_or_none(reading->remedy));

		if (!item || PyTuple_SetItem(tuple, (Py_ssize_t)i, item))
			Py_CLEAR(tuple);
	}
	return tuple;
}

/* A cost can know more than its set does, such as that the block handed work to another thread. */
static void follow_cost(struct steady_reading *readings, size_t count,
			const struct steady_cost *cost)
{
	const struct steady_error *why = steady_cost_error(cost);

	if (!why)
		readings[0].value = steady_cost_instructions(cost);
	if (!why || readings[0].status != STEADY_COUNTED)
		return;
	for (struct steady_reading *reading = readings; reading < readings + count; reading++) {
		if (reading->status != STEADY_COUNTED)
			continue;
		reading->status = STEADY_PARTIAL;
		reading->cause = why->cause;
		reading->detail = why->message;
		reading->remedy = why->remedy;
	}
}

/* @overheads is NULL, or in the order of STEADY_COST_EVENTS. */
static PyObject *cost_object(struct lease *lease, const uint64_t *overheads, size_t count)
{
	struct steady_cost *cost = steady_meter_cost(&lease->meter);
	struct steady_cost *left_out = steady_cost_new(
		(overheads ? overheads[0] : 0) + instructions_in_misses(lease->meter.set),
		overheads && count > 1 ? overheads[1] : 0);

	steady_cost_subtract(cost, left_out);
	steady_cost_free(left_out);
	follow_cost(lease->readings, count, cost);
	return cost_wrap(cost);
}

PyObject *counter_read(struct counter *counter, struct lease *lease, const void *route)
{
	uint64_t *overheads = overheads_of(counter, route);
	int ret = steady_read_all(lease->meter.set, lease->readings);
	PyObject *cost;

	if (ret)
		return raise_result(ret);
	for (size_t i = 0; overheads && i < counter->size; i++)
		leave_out(&lease->readings[i], &overheads[i], counter->calibrating);
	cost = counter->list || counter->calibrating ? Py_NewRef(Py_None)
						     : cost_object(lease, overheads, counter->size);
	return cost ? Py_BuildValue("NN", readings_tuple(lease->readings, counter->size), cost)
		    : NULL;
}

static int parse_source(const char *name, enum steady_source *source)
{
	for (*source = STEADY_SOURCE_AUTO; *source <= STEADY_SOURCE_TRANSLATOR; ++*source)
		if (*source != STEADY_SOURCE_KERNEL &&
		    !strcasecmp(name, steady_source_name(*source)))
			return 0;
	PyErr_Format(PyExc_ValueError,
		     "the source is \"auto\", \"pmu\" or \"translator\", not \"%s\"", name);
	return -1;
}

static int describe_events(struct counter *counter, struct lease *lease)
{
	counter->size = steady_size(lease->meter.set);
	counter->overheads = calloc(MAX_ROUTES * counter->size, sizeof(*counter->overheads));
	counter->events =
		counter->overheads ? PyList_New((Py_ssize_t)counter->size) : PyErr_NoMemory();
	for (size_t i = 0; counter->events && i < counter->size; i++) {
		struct steady_reading reading;
		PyObject *event;

		steady_forecast(lease->meter.set, i, &reading);
		event = Py_BuildValue("ss", reading.event, reading.unit);
		if (!event || PyList_SetItem(counter->events, (Py_ssize_t)i, event))
			return -1;
	}
	return counter->events ? 0 : -1;
}

static int open_first_set(struct counter *counter)
{
	struct lease *lease = lease_open(counter);
	int ret = lease ? describe_events(counter, lease) : -1;

	if (lease)
		counter_give_back(counter, lease);
	return ret;
}

static PyObject *counter_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
	struct steady_options options = { .size = sizeof(options) };
	const char *list = NULL, *source = "auto";
	struct counter *counter;
	int threads = 0;

	if (!PyArg_ParseTuple(arguments, "|ssp:count", &list, &source, &threads) ||
	    parse_source(source, &options.source))
		return NULL;
	options.threads = threads;
	counter = (struct counter *)PyType_GenericAlloc(type, 0);
	if (!counter)
		return NULL;
	counter->options = options;
	counter->list = list ? strdup(list) : NULL;
	if (list && !counter->list)
		PyErr_NoMemory();
	else if (!open_first_set(counter))
		return &counter->ob_base;
	Py_DECREF(counter);
	return NULL;
}

static void counter_dealloc(struct counter *counter)
{
	while (counter->idle) {
		struct lease *lease = counter->idle;

		counter->idle = lease->next;
		lease_close(lease);
	}
	Py_XDECREF(counter->events);
	free(counter->overheads);
	free(counter->list);
	PyObject_Free(counter);
	Py_DECREF(counter_type);
}

static PyMemberDef members[] = {
	{ "events", T_OBJECT, offsetof(struct counter, events), READONLY, NULL },
	{ "calibrating", T_BOOL, offsetof(struct counter, calibrating), 0, NULL },
	{ 0 },
};

static PyType_Slot slots[] = {
	{ Py_tp_new, counter_new },
	{ Py_tp_dealloc, counter_dealloc },
	{ Py_tp_members, members },
	{ 0 },
};

PyType_Spec counter_spec = {
	.name = "steadycount._native.Counter",
	.basicsize = sizeof(struct counter),
	.flags = Py_TPFLAGS_DEFAULT,
	.slots = slots,
};
