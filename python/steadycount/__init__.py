"""Count CPU events in Python code, with exact instruction counts on any machine."""

from ._counting import Counts, count, measure
from ._native import VERSION as __version__
from ._readings import Error, NotCounted, Reading

__all__ = ["Counts", "Error", "NotCounted", "Reading", "__version__", "count", "measure"]
