"""`python -m steadycount` runs the command that the package carries."""

import os
import signal
import sys

if __name__ == "__main__":
    # Python ignores these, and a measured command would inherit that.
    for ignored in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored, signal.SIG_DFL)
    command = os.path.join(os.path.dirname(__file__), "bin", "steadycount")
    os.execv(command, [command, *sys.argv[1:]])
