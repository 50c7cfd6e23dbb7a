/*
 * Leaves the misses of Python's method cache out of a cost. _lookups.py says why, and finds the
 * interpreter's instructions that only a miss runs.
 */
#include "binding.h"

#include "base/array.h"

static struct {
	char *object;
	ARRAY(uint64_t) offsets; /* sorted */
} miss_code;

static const struct steady_address *address_of(const struct steady_stack_node *node)
{
	return node->kind == STEADY_NODE_CODE ? &node->to : &node->from;
}

static void list_node(const struct steady_stack_node *node, void *list)
{
	const struct steady_address *address = address_of(node);
	bool is_leaf = node->kind == STEADY_NODE_CODE;
	PyObject *item;

	if (PyErr_Occurred())
		return;
	item = Py_BuildValue("nNyKK",
			     node->kind == STEADY_NODE_ROOT ? -1 : (Py_ssize_t)node->parent,
			     PyBool_FromLong(is_leaf), address->object ?: "",
			     (unsigned long long)address->offset,
			     (unsigned long long)(is_leaf ? node->counts[0] : node->calls));
	if (item)
		PyList_Append(list, item);
	Py_XDECREF(item);
}

PyObject *trace_call(PyObject *module, PyObject *arguments)
{
	PyObject *function, *result, *list;
	struct steady_meter meter;
	void *pools;
	int cold;

	if (!PyArg_ParseTuple(arguments, "Op", &function, &cold))
		return NULL;
	if (cold)
		PyType_ClearCache();
	pools = pools_settle();
	steady_meter_open_events(&meter, STEADY_COST_EVENTS);
	steady_start(meter.set);
	result = PyObject_CallNoArgs(function);
	steady_stop(meter.set);
	list = result ? PyList_New(0) : NULL;
	if (list)
		steady_stacks(meter.set, list_node, list);
	steady_meter_close(&meter);
	pools_release(pools);
	Py_XDECREF(result);
	if (PyErr_Occurred())
		Py_CLEAR(list);
	return list;
}

PyObject *set_miss_code(PyObject *module, PyObject *arguments)
{
	const char *object;
	PyObject *offsets;

	if (!PyArg_ParseTuple(arguments, "yO!", &object, &PyList_Type, &offsets))
		return NULL;
	free(miss_code.object);
	miss_code.object = strdup(object);
	miss_code.offsets.count = 0;
	for (Py_ssize_t i = 0; i < PyList_Size(offsets); i++) {
		uint64_t offset = PyLong_AsUnsignedLongLong(PyList_GetItem(offsets, i));

		if (!miss_code.object || !array_append(&miss_code.offsets, offset))
			return PyErr_NoMemory();
	}
	return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

static int by_offset(const void *left, const void *right)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static bool is_miss_code(const struct steady_address *address)
{
	return address->object &&
	       bsearch(&address->offset, miss_code.offsets.items, miss_code.offsets.count,
		       sizeof(uint64_t), by_offset) &&
	       strcmp(address->object, miss_code.object) == 0;
}

struct miss_sum {
	ARRAY(bool) in_miss; /* by node */
	bool out_of_memory;
	uint64_t instructions;
};

static void add_node(const struct steady_stack_node *node, void *context)
{
	struct miss_sum *sum = context;
	bool in_miss;

	if (sum->out_of_memory)
		return;
	in_miss = node->kind != STEADY_NODE_ROOT &&
		  (sum->in_miss.items[node->parent] || is_miss_code(address_of(node)));
	sum->instructions += in_miss ? node->counts[0] : 0;
	sum->out_of_memory = !array_append(&sum->in_miss, in_miss);
}

uint64_t instructions_in_misses(struct steady_set *set)
{
	struct miss_sum sum = { 0 };

	if (miss_code.offsets.count)
		steady_stacks(set, add_node, &sum);
	free(sum.in_miss.items);
	return sum.instructions;
}
