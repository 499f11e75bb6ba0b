"""The progress bar of long work, in a terminal or a notebook."""

import sys
import time

WIDTH = 20
QUIET_S = 1.0


class Bar:
    """One line on standard error, which appears only once a job has taken a while."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._line = ""

    def show(self, stage: str, done: int, steps: int) -> None:
        is_watched = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        if is_watched and steps and time.monotonic() - self._start > QUIET_S:
            filled = "#" * (WIDTH * min(done, steps) // steps)
            self._draw(f"{stage} [{filled:<{WIDTH}}] {done}/{steps}")

    def clear(self) -> None:
        self._draw("")

    def _draw(self, line: str) -> None:
        if line != self._line:
            print(f"\r{line:<{len(self._line)}}\r", end="", file=sys.stderr, flush=True)
            self._line = line
