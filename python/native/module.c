/* The extension module steadycount._native. */
#include "binding.h"

PyTypeObject *counter_type;

PyObject *raise_error(const struct steady_error *error)
{
	PyObject *module = PyImport_ImportModule("steadycount._readings");
	PyObject *raised = NULL;

	if (module) {
		/* A message may quote a path, or be cut in the middle of a character. */
		raised = PyObject_CallMethod(module, "Error", "sNN", error->cause,
					     PyUnicode_DecodeFSDefault(error->message),
					     PyUnicode_DecodeFSDefault(error->remedy));
	}
	if (raised)
		PyErr_SetObject((PyObject *)Py_TYPE(raised), raised);
	Py_XDECREF(raised);
	Py_XDECREF(module);
	return NULL;
}

PyObject *raise_result(int result)
{
	struct steady_error error;

	steady_explain(result, &error);
	return raise_error(&error);
}

static PyObject *status_name(PyObject *module, PyObject *status)
{
	return PyUnicode_FromString(steady_status_name(PyLong_AsLong(status)));
}

static PyObject *source_name(PyObject *module, PyObject *source)
{
	return PyUnicode_FromString(steady_source_name(PyLong_AsLong(source)));
}

static PyObject *is_in_stable_run(PyObject *module, PyObject *unused)
{
	return PyBool_FromLong(steady_outer_run() >= STEADY_OUTER_REAL_TIMING);
}

static PyMethodDef functions[] = {
	{ "attribute", attribute, METH_VARARGS, NULL },
	{ "trace_call", trace_call, METH_VARARGS, NULL },
	{ "set_miss_code", set_miss_code, METH_VARARGS, NULL },
	{ "is_in_stable_run", is_in_stable_run, METH_NOARGS, NULL },
	{ "settle_pools", settle_pools, METH_NOARGS, NULL },
	{ "drop_line_index", drop_line_index, METH_O, NULL },
	{ "status_name", status_name, METH_O, NULL },
	{ "source_name", source_name, METH_O, NULL },
	{ 0 },
};

static struct PyModuleDef definition = {
	.m_base = PyModuleDef_HEAD_INIT,
	.m_name = "steadycount._native",
	.m_size = -1,
	.m_methods = functions,
};

/* This takes over the reference to @value, which is NULL if it could not be made. */
static int add(PyObject *module, const char *name, PyObject *value)
{
	int ret = PyModule_AddObjectRef(module, name, value);

	Py_XDECREF(value);
	return ret;
}

PyMODINIT_FUNC PyInit__native(void)
{
	PyObject *module = PyModule_Create(&definition);

	if (!module)
		return NULL;
	counter_type = (PyTypeObject *)PyType_FromSpec(&counter_spec);
	if (PyModule_AddObjectRef(module, "Counter", (PyObject *)counter_type) ||
	    add(module, "Block", block_type_new()) ||
	    add(module, "DEFAULT_LIMIT", PyFloat_FromDouble(STEADY_DEFAULT_LIMIT)) ||
	    PyModule_AddStringConstant(module, "VERSION", steady_version()) ||
	    PyModule_AddFunctions(module, cost_functions))
		Py_CLEAR(module);
	return module;
}
