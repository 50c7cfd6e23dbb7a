/* Costs and baseline files as opaque objects, and the library's judgements on them. */
#include "binding.h"

#define COST "steadycount.cost"
#define BASELINES "steadycount.baselines"

static void cost_release(PyObject *capsule)
{
	steady_cost_free(PyCapsule_GetPointer(capsule, COST));
}

PyObject *cost_wrap(struct steady_cost *cost)
{
	PyObject *capsule = cost ? PyCapsule_New(cost, COST, cost_release) : PyErr_NoMemory();

	if (!capsule)
		steady_cost_free(cost);
	return capsule;
}

static int to_cost(PyObject *capsule, struct steady_cost **cost)
{
	*cost = PyCapsule_GetPointer(capsule, COST);
	return *cost != NULL;
}

static int to_baselines(PyObject *capsule, struct steady_baselines **baselines)
{
	*baselines = PyCapsule_GetPointer(capsule, BASELINES);
	return *baselines != NULL;
}

/* Unlike the format "K", this refuses a number that is out of range. */
static int to_count(PyObject *number, uint64_t *count)
{
	*count = PyLong_AsUnsignedLongLong(number);
	return !PyErr_Occurred();
}

static PyObject *none_or_no_memory(int ret)
{
	return ret ? PyErr_NoMemory() : Py_NewRef(Py_None);
}

static PyObject *set_runtime(PyObject *module, PyObject *arguments)
{
	struct steady_cost *cost;
	const char *runtime;

	if (!PyArg_ParseTuple(arguments, "O&s", to_cost, &cost, &runtime))
		return NULL;
	return none_or_no_memory(steady_cost_set(cost, STEADY_RUNTIME, runtime));
}

/* A stack of Python functions. Its strings belong to the list that it was read from. */
struct python_stack {
	Py_ssize_t caller; /* an earlier stack, or -1 */
	struct steady_frame_name innermost;
	uint64_t calls, instructions;
};

/* @frames has room for the deepest stack there can be. */
static int add_stacks(struct steady_profile *profile, const struct python_stack *stacks,
		      Py_ssize_t count, struct steady_frame_name *frames)
{
	int ret = 0;

	for (Py_ssize_t i = 0; ret == 0 && i < count; i++) {
		Py_ssize_t first = count;

		for (Py_ssize_t at = i; at >= 0; at = Py_MIN(stacks[at].caller, at - 1))
			frames[--first] = stacks[at].innermost;
		ret = steady_profile_add_stack(profile, NULL, frames + first, count - first,
					       stacks[i].calls, &stacks[i].instructions);
	}
	return ret;
}

static PyObject *give_stacks(struct steady_cost *cost, const struct python_stack *stacks,
			     Py_ssize_t count)
{
	struct steady_profile *profile =
		steady_profile_new_events((const char *[]){ "instructions" }, 1, true);
	struct steady_frame_name *frames = PyMem_Calloc(count, sizeof(*frames));
	int ret = profile && frames ? add_stacks(profile, stacks, count, frames) : -1;

	PyMem_Free(frames);
	steady_cost_set_profile(ret ? NULL : cost, profile);
	return none_or_no_memory(ret);
}

static PyObject *set_stacks(PyObject *module, PyObject *arguments)
{
	struct python_stack *stacks;
	PyObject *list, *result = NULL;
	struct steady_cost *cost;
	Py_ssize_t count, i = 0;

	if (!PyArg_ParseTuple(arguments, "O&O!", to_cost, &cost, &PyList_Type, &list))
		return NULL;
	count = PyList_Size(list);
	stacks = PyMem_Calloc(count, sizeof(*stacks));
	if (!stacks)
		return PyErr_NoMemory();
	while (i < count &&
	       PyArg_ParseTuple(PyList_GetItem(list, i), "nyyO&O&", &stacks[i].caller,
				&stacks[i].innermost.name, &stacks[i].innermost.object, to_count,
				&stacks[i].calls, to_count, &stacks[i].instructions))
		i++;
	if (i == count)
		result = give_stacks(cost, stacks, count);
	PyMem_Free(stacks);
	return result;
}

static PyObject *verdict_pair(const struct steady_verdict *verdict)
{
	return Py_BuildValue("NN", PyBool_FromLong(verdict->outcome == STEADY_PASSED),
			     PyUnicode_DecodeFSDefault(verdict->message));
}

static PyObject *expect_at_most(PyObject *module, PyObject *arguments)
{
	struct steady_verdict verdict;
	struct steady_cost *cost;
	uint64_t budget;

	if (!PyArg_ParseTuple(arguments, "O&O&", to_cost, &cost, to_count, &budget))
		return NULL;
	steady_expect_at_most(&verdict, cost, budget);
	return verdict_pair(&verdict);
}

static PyObject *expect_no_allocations(PyObject *module, PyObject *capsule)
{
	struct steady_verdict verdict;
	struct steady_cost *cost;

	if (!to_cost(capsule, &cost))
		return NULL;
	steady_expect_no_allocations(&verdict, cost);
	return verdict_pair(&verdict);
}

static PyObject *expect_cheaper(PyObject *module, PyObject *arguments)
{
	struct steady_cost *cheaper, *dearer;
	struct steady_verdict verdict;

	if (!PyArg_ParseTuple(arguments, "O&O&", to_cost, &cheaper, to_cost, &dearer))
		return NULL;
	steady_expect_cheaper(&verdict, cheaper, dearer);
	return verdict_pair(&verdict);
}

/* @list holds (size, cost) pairs, and the arrays have room for them. */
static PyObject *judge_growth(enum steady_order order, PyObject *list, size_t *sizes,
			      struct steady_cost **costs)
{
	Py_ssize_t count = PyList_Size(list);
	struct steady_verdict verdict;

	for (Py_ssize_t i = 0; i < count; i++) {
		uint64_t size;

		if (!PyArg_ParseTuple(PyList_GetItem(list, i), "O&O&", to_count, &size, to_cost,
				      &costs[i]))
			return NULL;
		sizes[i] = size;
	}
	steady_expect_growth(&verdict, order, sizes, costs, count);
	return verdict_pair(&verdict);
}

static PyObject *expect_growth(PyObject *module, PyObject *arguments)
{
	struct steady_cost **costs;
	PyObject *list, *result;
	const char *text;
	size_t *sizes;
	int order;

	if (!PyArg_ParseTuple(arguments, "sO!", &text, &PyList_Type, &list))
		return NULL;
	order = steady_order_parse(text);
	if (order < 0)
		return PyErr_Format(
			PyExc_ValueError,
			"the order is O(1), O(log n), O(n), O(n log n) or O(n^2), not \"%s\"",
			text);
	sizes = PyMem_Calloc(PyList_Size(list), sizeof(*sizes));
	costs = PyMem_Calloc(PyList_Size(list), sizeof(struct steady_cost *));
	result = sizes && costs ? judge_growth(order, list, sizes, costs) : PyErr_NoMemory();
	PyMem_Free(sizes);
	PyMem_Free(costs);
	return result;
}

/* Compare or record. The default limit widens to cover any noise. */
static PyObject *expect_gate(PyObject *module, PyObject *arguments)
{
	struct steady_rules rules = { .size = sizeof(rules) };
	struct steady_baselines *baselines;
	struct steady_verdict verdict;
	struct steady_cost *cost;
	const char *name;
	int update;

	if (!PyArg_ParseTuple(arguments, "O&sO&dps", to_baselines, &baselines, &name, to_cost,
			      &cost, &rules.limit, &update, &rules.how_to_update))
		return NULL;
	rules.has_limit = rules.limit != STEADY_DEFAULT_LIMIT;
	rules.update = update;
	steady_expect_gate(&verdict, baselines, name, cost, &rules);
	return verdict_pair(&verdict);
}

static PyObject *count_or_none(const struct steady_cost *cost, const char *event)
{
	uint64_t count;

	return steady_cost_count(cost, event, &count) ? Py_NewRef(Py_None)
						      : PyLong_FromUnsignedLongLong(count);
}

/* Return: the stored count of an event and that of the cost, either of which may be None. */
static PyObject *old_and_new(PyObject *module, PyObject *arguments)
{
	struct steady_baselines *baselines;
	struct steady_cost *cost, *stored;
	const char *name, *event;
	PyObject *pair;

	if (!PyArg_ParseTuple(arguments, "O&sO&s", to_baselines, &baselines, &name, to_cost, &cost,
			      &event))
		return NULL;
	stored = steady_baselines_find(baselines, name, cost, NULL);
	pair = Py_BuildValue("NN", count_or_none(stored, event), count_or_none(cost, event));
	steady_cost_free(stored);
	return pair;
}

static PyObject *update_requested(PyObject *module, PyObject *unused)
{
	struct steady_error error;
	int answer = steady_update_requested(&error);

	return answer < 0 ? raise_error(&error) : PyBool_FromLong(answer);
}

static void baselines_release(PyObject *capsule)
{
	steady_baselines_close(PyCapsule_GetPointer(capsule, BASELINES));
}

static PyObject *baselines_open(PyObject *module, PyObject *arguments)
{
	struct steady_baselines *baselines;
	struct steady_error error;
	PyObject *capsule;
	const char *path;

	if (!PyArg_ParseTuple(arguments, "y", &path))
		return NULL;
	baselines = steady_baselines_open(path, &error);
	if (!baselines)
		return raise_error(&error);
	capsule = PyCapsule_New(baselines, BASELINES, baselines_release);
	if (!capsule)
		steady_baselines_close(baselines);
	return capsule;
}

static PyObject *baselines_save(PyObject *module, PyObject *capsule)
{
	struct steady_baselines *baselines;
	struct steady_error error;

	if (!to_baselines(capsule, &baselines))
		return NULL;
	if (steady_baselines_save(baselines, &error))
		return raise_error(&error);
	Py_RETURN_NONE;
}

PyMethodDef cost_functions[] = {
	{ "set_runtime", set_runtime, METH_VARARGS, NULL },
	{ "set_stacks", set_stacks, METH_VARARGS, NULL },
	{ "expect_at_most", expect_at_most, METH_VARARGS, NULL },
	{ "expect_cheaper", expect_cheaper, METH_VARARGS, NULL },
	{ "expect_growth", expect_growth, METH_VARARGS, NULL },
	{ "expect_gate", expect_gate, METH_VARARGS, NULL },
	{ "expect_no_allocations", expect_no_allocations, METH_O, NULL },
	{ "old_and_new", old_and_new, METH_VARARGS, NULL },
	{ "update_requested", update_requested, METH_NOARGS, NULL },
	{ "baselines_open", baselines_open, METH_VARARGS, NULL },
	{ "baselines_save", baselines_save, METH_O, NULL },
	{ 0 },
};
