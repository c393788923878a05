"""Shows progress and notes on standard error."""

import json
import sys
from typing import Any

from ._options import Progress

# A log gets its first line after so many seconds, and then each after twice as long, up to the longest gap.
_FIRST_LINE = 2.0
_LONGEST_GAP = 60.0


class Display:
    """Takes the events of one call. A terminal or a notebook gets one line, which is redrawn."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._width = 0
        self._next_line = _FIRST_LINE

    def show_json(self, line: str) -> None:
        if self._progress is not False:
            self.show(json.loads(line))

    def show(self, event: dict[str, Any]) -> None:
        if callable(self._progress):
            self._progress(event)
        elif not self._progress or sys.stderr is None:
            return
        elif event["event"] == "note":
            self.close()
            print(event["message"], file=sys.stderr, flush=True)
        elif event["event"] != "progress":
            return
        elif "ipykernel" in sys.modules or sys.stderr.isatty():
            self._redraw(event["message"])
        elif event["seconds"] >= self._next_line:
            self._next_line = event["seconds"] + min(event["seconds"], _LONGEST_GAP)
            print(event["message"], file=sys.stderr, flush=True)

    def close(self) -> None:
        """Clears the line of progress."""
        if self._width:
            self._redraw("")

    def _redraw(self, line: str) -> None:
        print(f"\r{line:{self._width}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self._width = len(line)
