"""The `xpia` command, as the wheel installs it."""

import signal
import sys

from ._native import command


def main() -> int:
    # Python's own handler would wait for the command to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return command(["xpia", *sys.argv[1:]])
