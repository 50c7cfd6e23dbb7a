/* What the files of the extension module share. */
#ifndef PYTHON_BINDING_H
#define PYTHON_BINDING_H

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030A0000
#include <Python.h>

#include <steadycount/test.h>

#define METHOD(function) ((PyCFunction)(void (*)(void))(function))

/* Raise steadycount.Error. Return: NULL. */
PyObject *raise_error(const struct steady_error *error);
/* The same, for the negative @result of a call on a set. */
PyObject *raise_result(int result);

/* counter.c: a list of events, with its idle sets and the cost of an empty block. */
struct counter;

/* A set, lent to one block at a time. */
struct lease {
	struct lease *next;
	void *pools; /* from pools_settle() */
	struct steady_meter meter;
	struct steady_reading readings[];
};

extern PyType_Spec counter_spec;
extern PyTypeObject *counter_type;
/* Return: a stopped set, or NULL with an exception raised. */
struct lease *counter_borrow(struct counter *counter);
void counter_give_back(struct counter *counter, struct lease *lease);
void lease_close(struct lease *lease);
/*
 * Read a stopped set, less what an empty block counts when it ends by way of @route.
 * Return: a new pair of the readings and the cost (or None), or NULL with an exception raised.
 */
PyObject *counter_read(struct counter *counter, struct lease *lease, const void *route);

/* pools.c: as steady_heap_settle() and steady_heap_release(), for Python's allocator. */
void *pools_settle(void);
void pools_release(void *held);
/* The same for Python code, until the result is dropped. */
PyObject *settle_pools(PyObject *module, PyObject *unused);

/* lookups.c: the misses of the method cache. */
PyObject *trace_call(PyObject *module, PyObject *arguments);
PyObject *set_miss_code(PyObject *module, PyObject *arguments);
uint64_t instructions_in_misses(struct steady_set *set);

/* lines.c: what tracing leaves behind in Python 3.11. */
PyObject *drop_line_index(PyObject *module, PyObject *code);

/* block.c: one measured interval. */
PyObject *block_type_new(void);

/* attribute.c: instructions by Python function. */
PyObject *attribute(PyObject *module, PyObject *arguments);

/* costs.c: costs, baseline files and the judgements on them. */
extern PyMethodDef cost_functions[];
/* Return: a new object that owns @cost, or NULL with an exception raised. */
PyObject *cost_wrap(struct steady_cost *cost);

#endif
