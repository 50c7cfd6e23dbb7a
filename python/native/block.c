/*
 * One measured interval. Nothing of ours may be allocated or freed inside it: the allocator's cost
 * depends on its state, and could not be left out.
 */
#include "binding.h"

#include <structmember.h>

#define KEPT_BLOCKS 16

struct measured_block {
	PyObject ob_base;
	PyObject *counter;
	PyObject *guard;     /* NULL, or a context manager that surrounds the interval */
	struct lease *lease; /* while it runs */
	PyObject *outcome;   /* from counter_read(), once it has ended */
};

/* `with ... as name` drops the name's last block inside the next one, so hold recent blocks. */
static void keep(PyObject *block)
{
	static PyObject *kept[KEPT_BLOCKS];
	static size_t turn;
	size_t slot = 0;
	PyObject *old;

	while (slot < KEPT_BLOCKS && kept[slot] && Py_REFCNT(kept[slot]) > 1)
		slot++;
	if (slot == KEPT_BLOCKS)
		slot = turn++ % KEPT_BLOCKS;
	old = kept[slot];
	kept[slot] = Py_NewRef(block);
	Py_XDECREF(old);
}

/* Return: 0, or -1 with an exception raised, which is the one pending if there is one. */
static int leave_guard(struct measured_block *block)
{
	PyObject *type, *value, *traceback, *left;

	if (!block->guard)
		return PyErr_Occurred() ? -1 : 0;
	PyErr_Fetch(&type, &value, &traceback);
	left = PyObject_CallMethod(block->guard, "__exit__", "OOO", Py_None, Py_None, Py_None);
	Py_XDECREF(left);
	if (type)
		PyErr_Restore(type, value, traceback);
	return left && !type ? 0 : -1;
}

static int prepare(struct measured_block *block)
{
	if (block->lease || block->outcome) {
		PyErr_SetString(PyExc_RuntimeError, "this block has been entered before");
		return -1;
	}
	if (block->guard) {
		PyObject *entered = PyObject_CallMethod(block->guard, "__enter__", NULL);

		if (!entered)
			return -1;
		Py_DECREF(entered);
	}
	block->lease = counter_borrow((struct counter *)block->counter);
	return block->lease ? 0 : leave_guard(block);
}

/* Conclude a block whose set gave @result when it was stopped. */
static int finish(struct measured_block *block, int result, const void *route)
{
	struct counter *counter = (struct counter *)block->counter;

	if (result) {
		raise_result(result);
		/* The set is still running on its own thread, where the block may yet be ended. */
		if (result == -EPERM)
			return -1;
		lease_close(block->lease);
	} else {
		block->outcome = counter_read(counter, block->lease, route);
		counter_give_back(counter, block->lease);
		keep(&block->ob_base);
	}
	block->lease = NULL;
	return leave_guard(block);
}

static PyObject *block_enter(PyObject *self, PyObject *arguments, PyObject *keywords)
{
	struct measured_block *block = (struct measured_block *)self;
	int ret;

	if (prepare(block))
		return NULL;
	ret = steady_start(block->lease->meter.set);
	if (ret) {
		finish(block, ret, NULL);
		return NULL;
	}
	return Py_NewRef(self);
}

static PyObject *block_exit(struct measured_block *block, PyObject *const *arguments,
			    Py_ssize_t count)
{
	if (!block->lease)
		return PyErr_Format(PyExc_RuntimeError, "this block is not running");
	if (finish(block, steady_stop(block->lease->meter.set), __builtin_return_address(0)))
		return NULL;
	Py_RETURN_NONE;
}

/* Measure function(*arguments, **keywords). With None for the function, the interval is empty. */
static PyObject *block_call(struct measured_block *block, PyObject *parameters)
{
	PyObject *function, *arguments, *keywords = NULL, *result = NULL, *type, *value, *traceback;
	int ret;

	if (!PyArg_ParseTuple(parameters, "OO!|O!", &function, &PyTuple_Type, &arguments,
			      &PyDict_Type, &keywords) ||
	    prepare(block))
		return NULL;
	if (keywords && !PyDict_Size(keywords))
		keywords = NULL;
	ret = steady_start(block->lease->meter.set);
	if (!ret) {
		result = function == Py_None ? Py_NewRef(Py_None)
					     : PyObject_Call(function, arguments, keywords);
		ret = steady_stop(block->lease->meter.set);
	}
	PyErr_Fetch(&type, &value, &traceback);
	if (finish(block, ret, block_call))
		Py_CLEAR(result);
	if (type)
		PyErr_Restore(type, value, traceback);
	return result;
}

static PyObject *block_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
	PyObject *counter, *guard = NULL;
	struct measured_block *block;

	if (!PyArg_ParseTuple(arguments, "O!|O", counter_type, &counter, &guard))
		return NULL;
	block = (struct measured_block *)PyType_GenericAlloc(type, 0);
	if (block) {
		block->counter = Py_NewRef(counter);
		block->guard = Py_XNewRef(guard);
	}
	return (PyObject *)block;
}

static void block_dealloc(struct measured_block *block)
{
	PyTypeObject *type = Py_TYPE(&block->ob_base);
	freefunc release = PyType_GetSlot(type, Py_tp_free);

	if (block->lease)
		lease_close(block->lease);
	Py_XDECREF(block->outcome);
	Py_XDECREF(block->guard);
	Py_DECREF(block->counter);
	release(block);
	Py_DECREF(type);
}

static PyObject *enter_unbound(PyObject *type, PyObject *block)
{
	if (!PyObject_TypeCheck(block, (PyTypeObject *)type))
		return PyErr_Format(PyExc_TypeError, "%R is not a block", block);
	return block_enter(block, NULL, NULL);
}

static PyMethodDef enter_definition = { "__enter__", enter_unbound, METH_O, NULL };

/* A bound method would be freed inside the interval, so a block is its own __enter__. */
static PyObject *entrance_get(PyObject *entrance, PyObject *block, PyObject *type)
{
	return block ? Py_NewRef(block) : PyCFunction_New(&enter_definition, type);
}

static PyType_Slot entrance_slots[] = { { Py_tp_descr_get, entrance_get }, { 0 } };

static PyType_Spec entrance_spec = {
	.name = "steadycount._native.Entrance",
	.basicsize = sizeof(PyObject),
	.flags = Py_TPFLAGS_DEFAULT,
	.slots = entrance_slots,
};

/*
 * Given a plain method, Python 3.14 specialises the call of __exit__ for the exact type. For a
 * subclass that fails, and is tried again inside every 53rd interval. A bound method is steady.
 */
static PyObject *exit_get(PyObject *descriptor, PyObject *block, PyObject *type)
{
	return PyObject_GetAttrString(block ?: type, "_exit");
}

static PyType_Slot exit_slots[] = { { Py_tp_descr_get, exit_get }, { 0 } };

static PyType_Spec exit_spec = {
	.name = "steadycount._native.Exit",
	.basicsize = sizeof(PyObject),
	.flags = Py_TPFLAGS_DEFAULT,
	.slots = exit_slots,
};

static PyMethodDef methods[] = {
	{ "_exit", METHOD(block_exit), METH_FASTCALL, NULL },
	{ "_call", METHOD(block_call), METH_VARARGS, NULL },
	{ 0 },
};

static PyMemberDef members[] = {
	{ "_counter", T_OBJECT, offsetof(struct measured_block, counter), READONLY, NULL },
	{ "_outcome", T_OBJECT, offsetof(struct measured_block, outcome), READONLY, NULL },
	{ 0 },
};

static PyType_Slot slots[] = {
	{ Py_tp_new, block_new },   { Py_tp_dealloc, block_dealloc }, { Py_tp_call, block_enter },
	{ Py_tp_methods, methods }, { Py_tp_members, members },	      { 0 },
};

static PyType_Spec spec = {
	.name = "steadycount._native.Block",
	.basicsize = sizeof(struct measured_block),
	.flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
	.slots = slots,
};

/* Return: 0, or -1 with an exception raised. */
static int add_descriptor(PyObject *type, const char *name, PyType_Spec *kind)
{
	PyObject *descriptor_type = PyType_FromSpec(kind);
	PyObject *descriptor = descriptor_type ? PyObject_CallNoArgs(descriptor_type) : NULL;
	int ret = descriptor ? PyObject_SetAttrString(type, name, descriptor) : -1;

	Py_XDECREF(descriptor);
	Py_XDECREF(descriptor_type);
	return ret;
}

PyObject *block_type_new(void)
{
	PyObject *type = PyType_FromSpec(&spec);

	if (type && (add_descriptor(type, "__enter__", &entrance_spec) ||
		     add_descriptor(type, "__exit__", &exit_spec)))
		Py_CLEAR(type);
	return type;
}
