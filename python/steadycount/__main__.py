"""The `steadycount` that pip installs, and `python -m steadycount`: run the package's command."""

import os
import signal
import sys


def _given_environment() -> dict[bytes, bytes]:
    """In the C locale, Python sets LC_CTYPE, which would change what a measured command does."""
    try:
        with open("/proc/self/environ", "rb") as file:
            entries = [entry.partition(b"=") for entry in file.read().split(b"\0")]
    except OSError:
        return dict(os.environb)
    return {name: value for name, equals, value in entries if name and equals}


def main() -> None:
    # Python ignores these, and a measured command would inherit that.
    for ignored in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored, signal.SIG_DFL)
    command = os.path.join(os.path.dirname(__file__), "bin", "steadycount")
    os.execve(command, [command, *sys.argv[1:]], _given_environment())


if __name__ == "__main__":
    main()
