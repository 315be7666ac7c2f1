// Adds numpy.einsum of the second and third arrays into the first, in an embedded Python.
// EXTENTS names the extents, a letter each. RESULT, LEFT and RIGHT are the arrays' subscripts.
#include <Python.h>

#include "kernel.h"

static const char program[] =
    "import ctypes, numpy\n"
    "def view(address, subscripts):\n"
    "    shape = [extents['" EXTENTS "'.index(letter)] for letter in subscripts]\n"
    "    pointer = ctypes.cast(address, ctypes.POINTER(getattr(ctypes, element)))\n"
    "    return numpy.ctypeslib.as_array(pointer, shape)\n"
    "c, a, b = map(view, addresses, ['" RESULT "', '" LEFT "', '" RIGHT "'])\n"
    "def contract():\n"
    "    product = numpy.einsum('" LEFT "," RIGHT "->" RESULT "', a, b, optimize=True)\n"
    "    numpy.add(c, product, out=c)\n";

static PyObject *contract;

static PyObject *check_result(PyObject *result) {
  if (!result) {
    PyErr_Print();
    exit(1);
  }
  return result;
}

void prepare(const struct problem *p) {
  setenv("PYTHONHOME", PREFIX, 1);
  Py_Initialize();
  PyObject *extents = check_result(PyList_New(MAX_EXTENTS));
  for (int e = 0; e < MAX_EXTENTS; e++)
    PyList_SetItem(extents, e, PyLong_FromLong(p->extent[e]));
  PyObject *names = check_result(Py_BuildValue(
      "{s:N, s:s, s:(lll)}", "extents", extents, "element",
      _Generic((real)0, float: "c_float", double: "c_double"), "addresses", (long)p->array[0],
      (long)p->array[1], (long)p->array[2]));
  check_result(PyRun_String(program, Py_file_input, names, names));
  contract = PyDict_GetItemString(names, "contract");
}

void run(const struct problem *p) { Py_DECREF(check_result(PyObject_CallNoArgs(contract))); }
