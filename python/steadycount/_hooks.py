"""pytest's decorator for hooks, with the types that older releases of pluggy lack."""

from collections.abc import Callable
from typing import Any, TypeVar

import pytest

Function = TypeVar("Function", bound=Callable[..., object])


def hookimpl(**options: Any) -> Callable[[Function], Function]:
    decorator: Callable[[Function], Function] = pytest.hookimpl(**options)
    return decorator
