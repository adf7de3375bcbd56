"""Takes settings from the Rust half of the benchmark, and hands it results as lines of JSON."""

import json
import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

# A call that takes longer than this many seconds is steady enough, and is not repeated.
LONG = 0.7


@dataclass(frozen=True)
class Settings:
    program: str
    folder: str
    meshes: list[str]
    runs: int
    threads: int
    is_verbose: bool


SETTINGS = Settings(**json.loads(sys.argv[1]))


def race(*calls: Callable[[], Any], runs: int = SETTINGS.runs) -> tuple[list[float], list[Any]]:
    """The best seconds and the last answer of each call. They take turns, and so share the machine's noise."""
    best, answers = [math.inf] * len(calls), [None] * len(calls)
    for run in range(runs):
        for side, call in enumerate(calls):
            if run == 0 or best[side] < LONG:
                start = time.perf_counter()
                answer = call()
                best[side], answers[side] = min(best[side], time.perf_counter() - start), answer
    return best, answers


def cell(row: str, column: str, value: float) -> None:
    """A cell shows the geometric mean of its values."""
    print(json.dumps({"row": row, "column": column, "value": value}))


def end_table(caption: str) -> None:
    print(json.dumps({"caption": caption}))


def note(case: str, ratio: float, work: str, beside: str, **target: str | bool) -> None:
    """Adds a ratio to the summary. The keywords are the other fields of a `Target`."""
    print(json.dumps({"case": case, "ratio": ratio, "target": {"work": work, "beside": beside, **target}}))


def detail(text: str) -> None:
    if SETTINGS.is_verbose:
        print(text, file=sys.stderr)
