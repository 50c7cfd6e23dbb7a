"""
Find the interpreter's code for a miss in its method cache, so that costs can leave that out.

The cache is indexed by the addresses of names. Whether two busy names evict each other therefore
follows from all that was allocated before them, and moves a count by several percent after any edit
or new import. No choice of layout cures that, but a count without the misses is the same in all.

The interpreter may be stripped, and has copies of this code inlined in many places. So one probe is
run with the cache full and with it empty, and what ran more often the second time is that code.
"""

import functools
import sys
import types
from collections import Counter
from collections.abc import Callable
from typing import Any

from . import _native
from ._untraced import Untraced

Address = tuple[bytes, int]
DEPTHS = 1, 5  # of inheritance
# Special methods, and the built-in functions that stand in for them. Bytecode would be specialised.
SPECIAL: dict[str, Callable[..., object]] = {
    "len hash index": int,
    "bool": bool,
    "iter": ().__iter__,
    "next call enter repr str": str,
    "getitem contains eq lt add getattr": callable,
    "setitem setattr get exit": slice,
}


def _probe(plain: Any, special: Any, holder: Any, kind: Any, made: Any, module: Any) -> None:
    """Each way to look a name up. There is no loop, so the interpreter specialises nothing."""
    plain.own = special.own = plain.value
    plain.method(), hasattr(plain, "absent"), getattr(plain, "other", None), kind(), made()
    kind.value, kind.__name__, kind.mro(), getattr(kind, "absent", None), super(kind, plain)
    module.DEPTHS, module.__dir__, getattr(module, "absent", None), module.__sizeof__()
    isinstance(plain, Counter), issubclass(kind, Counter), "".join(()), [].copy, holder.value
    len(special), hash(special), range(special), bool(special), iter(special), next(special)
    special(), repr(special), str(special), special[0], 0 in special, special == 0, special < 0
    special + 0, special.absent, special.value, format(plain), round(0.5), reversed([])
    object.__getattribute__(plain, "more"), int.from_bytes, dict.fromkeys(()), str.upper
    special[0] = 0
    with special:
        pass


def _derived(base: type, depth: int, **attributes: object) -> Any:
    """A search runs other instructions when it passes names that it is not looking for."""
    for level in range(depth):
        attributes.update((f"other{level}_{n}", n) for n in range(5 << level))
        base, attributes = type("Derived", (base,), attributes), {}
    return base


def _subjects(depth: int) -> tuple[object, ...]:
    kind = _derived(object, depth, value=1, more=2, method=object.__sizeof__)
    made = _derived(object, depth, __new__=staticmethod(functools.partial(object.__new__)),
                    __init__=staticmethod({}.clear))
    special = _derived(object, depth, value=1, **{
        f"__{name}__": staticmethod(function)
        for names, function in SPECIAL.items() for name in names.split()
    })()
    holder = _derived(object, depth, value=special)()
    return kind(), special, holder, kind, made, sys.modules[__name__]


def _trace(subjects: tuple[object, ...], cold: bool) -> "list[_native.Node]":
    """From unequal starts, a rare path of the allocator would pass for that of a miss."""
    def unspecialised() -> Callable[[], object]:
        copy = types.FunctionType(_probe.__code__.replace(), globals())
        return functools.partial(copy, *subjects)

    with Untraced(settle=True):
        unspecialised()()
        return _native.trace_call(unspecialised(), cold)


def _by_stack(nodes: "list[_native.Node]") -> tuple[list[int], Counter[int]]:
    """Return a key for each node that stands for its stack and address, and the count of each."""
    keys: list[int] = []
    counts: Counter[int] = Counter()
    for parent, is_leaf, _, offset, count in nodes:
        keys.append(hash((keys[parent] if parent >= 0 else 0, is_leaf, offset)))
        counts[keys[-1]] += count
    return keys, counts


def _run_more_when_cold(subjects: tuple[object, ...]) -> set[Address]:
    """What a miss goes on to call, such as a search of a dictionary, has other uses too."""
    warm_nodes, nodes = _trace(subjects, cold=False), _trace(subjects, cold=True)
    warm, (keys, cold) = _by_stack(warm_nodes)[1], _by_stack(nodes)
    found: set[Address] = set()
    in_miss: list[bool] = []
    for key, (parent, _, file, offset, _) in zip(keys, nodes):
        called_by_miss = parent >= 0 and in_miss[parent]
        in_miss.append(called_by_miss or cold[key] > warm[key])
        if in_miss[-1] and not called_by_miss:
            found.add((file, offset))
    return found


def leave_misses_out() -> None:
    """Find the code of a miss, and have every later cost leave it out."""
    found: set[Address] = set()
    for subjects in map(_subjects, DEPTHS):
        found |= _run_more_when_cold(subjects)
    if found:
        interpreter = Counter(file for file, _ in found).most_common(1)[0][0]
        _native.set_miss_code(interpreter, sorted(at for file, at in found if file == interpreter))
