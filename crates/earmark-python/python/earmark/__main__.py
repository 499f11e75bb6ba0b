"""The `earmark` command."""

import signal
import sys

from ._earmark import run_command


def main() -> int:
    """Run the command line on this process's arguments."""
    # Python's own handler would wait until the command is over.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(["earmark", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
