/*
 * Instructions by Python function. A native profile would name only the interpreter, so a profile
 * hook stops the count at each event, and charges it to the function that was running.
 */
#include "binding.h"

#define CAPSULE "steadycount.attribution"

struct attribution {
	struct steady_set *set;
	uint64_t hook_cost; /* left out of each interval */
	uint64_t shortest;  /* interval */
	uint64_t unbooked;  /* instructions of the running function */
	bool complete;
	PyObject *stack;  /* of code objects, above None for the time outside any */
	PyObject *totals; /* by code object */
};

static void end_interval(struct attribution *state)
{
	uint64_t count;

	if (steady_stop(state->set) || steady_count(state->set, "instructions", &count)) {
		state->complete = false;
		return;
	}
	state->shortest = Py_MIN(state->shortest, count);
	state->unbooked += count - Py_MIN(count, state->hook_cost);
}

static int book(struct attribution *state)
{
	PyObject *code = PyList_GetItem(state->stack, PyList_Size(state->stack) - 1);
	PyObject *before = PyDict_GetItem(state->totals, code);
	PyObject *after = PyLong_FromUnsignedLongLong(
		state->unbooked + (before ? PyLong_AsUnsignedLongLong(before) : 0));
	int ret = after ? PyDict_SetItem(state->totals, code, after) : -1;

	state->unbooked = 0;
	Py_XDECREF(after);
	return ret;
}

static int follow(struct attribution *state, PyObject *frame, PyObject *event)
{
	Py_ssize_t depth = PyList_Size(state->stack);

	if (!PyUnicode_CompareWithASCIIString(event, "call")) {
		PyObject *code = (PyObject *)PyFrame_GetCode((PyFrameObject *)frame);
		int ret = book(state) || PyList_Append(state->stack, code);

		Py_DECREF(code);
		return ret;
	}
	if (depth > 1 && !PyUnicode_CompareWithASCIIString(event, "return"))
		return book(state) || PyList_SetSlice(state->stack, depth - 1, depth, NULL);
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
		steady_start(state->set);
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
		PyErr_Fetch(&type, &value, &traceback);
		PyCapsule_SetContext(capsule, NULL);
		set_hook(Py_None);
		PyErr_Restore(type, value, traceback);
	}
	Py_XDECREF(result);
	Py_XDECREF(hooked);
	Py_XDECREF(capsule);
	return result ? book(state) : -1;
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
	state.stack = Py_BuildValue("[O]", Py_None);
	state.totals = state.stack ? PyDict_New() : NULL;
	if (state.totals && !call_hooked(&state, function, arguments)) {
		if (!state.complete)
			PyDict_Clear(state.totals);
		answer = Py_BuildValue("OK", state.totals, (unsigned long long)state.shortest);
	}
	counter_give_back((struct counter *)counter, lease);
	Py_XDECREF(state.totals);
	Py_XDECREF(state.stack);
	return answer;
}
