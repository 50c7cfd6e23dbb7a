"""A process to attach to."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Threads that sleep, and one that may wake often. With churn, perf can fail to attach.
SCRIPT = """
import sys, threading, time
threading.stack_size(1 << 16)
for _ in range(int(sys.argv[1]) - 1):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
print(flush=True)
while True:
    time.sleep(1000 if sys.argv[2] == "idle" else 0.002)
    if sys.argv[2] == "churning":
        threading.Thread().start()
"""


@contextmanager
def target(threads: int, manner: str, cpu: int | None = None) -> Iterator[str]:
    """The PID of a process that is "idle", "waking" or "churning"."""
    command = [sys.executable, "-c", SCRIPT, str(threads), manner]
    if cpu is not None:
        command = ["taskset", "-c", str(cpu), *command]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            process.stdout.readline()
            yield str(process.pid)
        finally:
            process.kill()
