"""Print the seconds that the Python binding takes, as JSON."""

import json
import time
import timeit

import steadycount
from steadycount import testing


def work(size: int) -> object:
    return sorted(json.loads(json.dumps({str(n): [n, n / 2] for n in range(size)})).items())


def best(statement: str, number: int) -> float:
    names = {"steadycount": steadycount, "testing": testing, "work": work}
    timer = timeit.Timer(statement, timer=time.process_time, globals=names)
    return min(timer.repeat(5, number)) / number


if __name__ == "__main__":
    timings = {
        "An empty block, instructions": best("with steadycount.count(): pass", 20_000),
        "The same, and reading the count": best(
            "with steadycount.count() as counts: pass\ncounts['instructions']", 20_000
        ),
        "An empty block, two software events": best(
            "with steadycount.count('task-clock,page-faults'): pass", 20_000
        ),
        "An empty block, once()": best("with testing.once(): pass", 20),
    }
    calls = {
        f"{size:,} items": [
            best(f"{way}{size})", max(1, 1000 // size))
            for way in ("work(", "steadycount.measure(work, ", "testing.warm(work, ")
        ]
        for size in (100, 10_000)
    }
    print(json.dumps({"blocks": timings, "calls": calls}))
