/*
 * Python 3.11 gives code an index of its lines when a tracer or profiler first sees it, and keeps
 * that. Exceptions and logging then find their line without a search, so code that has been traced
 * costs less ever after, by 1.5% in one library. No function of the interpreter drops the index.
 */
#include "binding.h"

/* In PyCodeObject, which is outside the stable ABI, but the same in every release of 3.11. */
#define LINE_INDEX_OFFSET 160

/* The caller has made sure of the version and of the object's type. */
PyObject *drop_line_index(PyObject *module, PyObject *code)
{
	void **index = (void **)((char *)code + LINE_INDEX_OFFSET);

	PyMem_Free(*index);
	*index = NULL;
	Py_RETURN_NONE;
}
