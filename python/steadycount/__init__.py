"""Count CPU events in Python code, with exact instruction counts on any machine."""

import sys

# A free-threaded build would find the module of the stable ABI, and crash in it.
if "t" in sys.abiflags:
    raise ImportError(
        "steadycount does not support free-threaded Python; use a standard build of CPython")

from ._counting import Counts, count, measure
from ._native import VERSION as __version__
from ._readings import Error, NotCounted, Reading

__all__ = ["Counts", "Error", "NotCounted", "Reading", "__version__", "count", "measure"]
