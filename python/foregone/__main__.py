"""The `foregone` command."""

import os
import shutil
import signal
import sys
import sysconfig

from . import _native


def main() -> int:
    """Runs the command that the process's arguments give, and returns its exit code."""
    # The program catches Ctrl-C where it has work to save. Python's handler would swallow it elsewhere.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    script = sys.argv[0]
    if script.endswith(".py"):
        script = shutil.which("foregone", path=sysconfig.get_path("scripts")) or script
    return _native.main(["foregone", *sys.argv[1:]], os.path.abspath(script))


if __name__ == "__main__":
    sys.exit(main())
