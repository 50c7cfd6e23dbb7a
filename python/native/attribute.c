/*
 * Instructions by stack of Python functions. A native profile would name only the interpreter, so a
 * profile hook reads the count at each event, and charges it to the function that was running.
 */
#include "binding.h"

#include "base/array.h"

#define CAPSULE "steadycount.attribution"

struct stack_node {
	size_t caller;
	PyObject *code; /* kept alive by the key of its number */
	uint64_t calls, instructions;
};

struct attribution {
	struct steady_set *set;
	uint64_t hook_cost; /* left out of each interval */
	uint64_t start;	    /* the count at which this interval began */
	uint64_t shortest;  /* interval */
	bool complete;
	PyObject *numbers; /* of the nodes, by the pair of a caller's number and a code object */
	ARRAY(struct stack_node) nodes;
	size_t running; /* node 0 stands for the time outside any function */
};

/* Reading a set that runs is far quicker than stopping it and starting it again. */
static uint64_t count_so_far(struct attribution *state)
{
	uint64_t count = 0;

	state->complete &= steady_count(state->set, "instructions", &count) == 0;
	return count;
}

static void end_interval(struct attribution *state)
{
	uint64_t count = count_so_far(state) - state->start;

	state->shortest = Py_MIN(state->shortest, count);
	state->nodes.items[state->running].instructions += count - Py_MIN(count, state->hook_cost);
}

static int add_node(struct attribution *state, PyObject *key, PyObject *code)
{
	PyObject *number = PyLong_FromSize_t(state->nodes.count);
	int ret = number ? PyDict_SetItem(state->numbers, key, number) : -1;

	Py_XDECREF(number);
	if (ret == 0 && !array_append(&state->nodes, state->running, .code = code)) {
		PyErr_NoMemory();
		return -1;
	}
	return ret;
}

static int enter(struct attribution *state, PyObject *code)
{
	PyObject *key = Py_BuildValue("nO", (Py_ssize_t)state->running, code);
	PyObject *number = key ? PyDict_GetItem(state->numbers, key) : NULL;
	int ret = number ? 0 : key ? add_node(state, key, code) : -1;

	if (ret == 0) {
		state->running = number ? PyLong_AsSize_t(number) : state->nodes.count - 1;
		state->nodes.items[state->running].calls++;
	}
	Py_XDECREF(key);
	return ret;
}

static int follow(struct attribution *state, PyObject *frame, PyObject *event)
{
	if (!PyUnicode_CompareWithASCIIString(event, "call")) {
		PyObject *code = (PyObject *)PyFrame_GetCode((PyFrameObject *)frame);
		int ret = enter(state, code);

		Py_DECREF(code);
		return ret;
	}
	if (!PyUnicode_CompareWithASCIIString(event, "return"))
		state->running = state->nodes.items[state->running].caller;
	return 0;
}

/* The measured code may keep the hook, as sys.getprofile() gives it, past the end of the call. */
static PyObject *hook(PyObject *capsule, PyObject *const *arguments, Py_ssize_t count)
{
	struct attribution *state = PyCapsule_GetContext(capsule);

	if (state && count == 3) {
		end_interval(state);
		if (follow(state, arguments[0], arguments[1]))
			return NULL;
		state->start = count_so_far(state);
	}
	Py_RETURN_NONE;
}

static PyMethodDef hook_definition = { "attribute", METHOD(hook), METH_FASTCALL, NULL };

static int set_hook(PyObject *function)
{
	PyObject *done =
		PyObject_CallFunctionObjArgs(PySys_GetObject("setprofile"), function, NULL);

	Py_XDECREF(done);
	return done ? 0 : -1;
}

static int call_hooked(struct attribution *state, PyObject *function, PyObject *arguments)
{
	PyObject *capsule = PyCapsule_New(state, CAPSULE, NULL);
	PyObject *hooked = capsule ? PyCFunction_New(&hook_definition, capsule) : NULL;
	PyObject *type, *value, *traceback, *result = NULL;

	if (hooked && !set_hook(hooked)) {
		PyCapsule_SetContext(capsule, state);
		steady_start(state->set);
		result = PyObject_Call(function, arguments, NULL);
		end_interval(state);
		steady_stop(state->set);
		PyErr_Fetch(&type, &value, &traceback);
		PyCapsule_SetContext(capsule, NULL);
		set_hook(Py_None);
		PyErr_Restore(type, value, traceback);
	}
	Py_XDECREF(result);
	Py_XDECREF(hooked);
	Py_XDECREF(capsule);
	return result ? 0 : -1;
}

/* Return: (caller, code, calls, instructions) for each node, or none if a count was not full. */
static PyObject *list_nodes(const struct attribution *state)
{
	PyObject *list = PyList_New(state->complete ? (Py_ssize_t)state->nodes.count : 0);

	for (size_t i = 0; list && state->complete && i < state->nodes.count; i++) {
		const struct stack_node *node = &state->nodes.items[i];
		PyObject *item = Py_BuildValue("nOKK", (Py_ssize_t)node->caller, node->code,
					       (unsigned long long)node->calls,
					       (unsigned long long)node->instructions);

		if (!item || PyList_SetItem(list, (Py_ssize_t)i, item))
			Py_CLEAR(list);
	}
	return list;
}

PyObject *attribute(PyObject *module, PyObject *parameters)
{
	struct attribution state = { .shortest = UINT64_MAX, .complete = true };
	PyObject *counter, *function, *arguments, *answer = NULL;
	unsigned long long hook_cost;
	struct lease *lease;

	if (!PyArg_ParseTuple(parameters, "O!OO!K", counter_type, &counter, &function,
			      &PyTuple_Type, &arguments, &hook_cost))
		return NULL;
	lease = counter_borrow((struct counter *)counter);
	if (!lease)
		return NULL;
	state.set = lease->meter.set;
	state.hook_cost = hook_cost;
	state.numbers =
		array_append(&state.nodes, .code = Py_None) ? PyDict_New() : PyErr_NoMemory();
	if (state.numbers && !call_hooked(&state, function, arguments))
		answer =
			Py_BuildValue("NK", list_nodes(&state), (unsigned long long)state.shortest);
	counter_give_back((struct counter *)counter, lease);
	Py_XDECREF(state.numbers);
	free(state.nodes.items);
	return answer;
}
