"""What the fuzzers share: odd values, caps on memory and time, and the judging of an outcome.

A clean end is a result, or an error that the package raised itself to name a cause. A warning from
a library, such as NumPy's on an overflow, is no clean end.
"""

import random
import resource
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

MEMORY_CAP = 3 * 2**30  # bytes of address space
CPU_CAP, CLOCK_CAP = 5, 120  # seconds for one input

ODD_TEXTS = [
    *["", " ", "?", "NA", "TRUE", "0", "-1", "3.0", "1e999", "nan", "9" * 5000, "²", "٣"],
    *["\0", "\x1b", "\u200b", "\ufeff", "\ufffd", "\ud800", "ǆ" * 255, "x" * 200_000],
    *['"', '""', ",", ";", "\t", "\n", "\r", "`n`", "{}"],
]
ODD_VALUES = [None, True, 0, -1, 2, 3.5, 10**400, float("nan"), [], [[]], {}, [1]]

# Its kind, a description, and the call that reads it and says "read" or "refused".
Input = tuple[str, str, Callable[[], str]]


class Hang(BaseException):
    """No Exception, or the package would report it as a damaged file."""


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def changed_bytes(contents: bytes, draw: random.Random, texts: list[str] = ODD_TEXTS) -> bytes:
    for _ in range(draw.choice([1, 1, 2, 8])):
        start = draw.randrange(len(contents) + 1)
        stop = start + draw.choice([0, 1, 1, 4, 40, len(contents)])
        new = [b"", draw.randbytes(min(stop - start, 40)), as_bytes(draw.choice(texts))]
        middle = draw.choice([*new, contents[start:stop] * 3])
        contents = contents[:start] + middle + contents[stop:]
    return contents


def outcome_of(read: Callable[[], str], refusals: tuple[type, ...]) -> str:
    signal.setitimer(signal.ITIMER_PROF, CPU_CAP)
    signal.alarm(CLOCK_CAP)
    try:
        with warnings.catch_warnings(action="error"):
            warnings.simplefilter("ignore", UserWarning)
            return read()
    except (Exception, Hang) as error:
        # One error may list several faults. And reading a file reports any exception as damage.
        errors = list(getattr(error, "faults", {"": error}).values())
        errors += [e.__cause__ for e in errors if isinstance(e.__cause__, MemoryError | Warning)]
        for found in errors:
            where = traceback.extract_tb(found.__traceback__)[-1]
            path = Path(where.filename)
            is_ours = "s4vm_formula" in path.parts and where.line.startswith("raise ")
            if not (isinstance(found, refusals) and is_ours):
                return f"FOUND {type(found).__name__} at {path.name}:{where.lineno}"
        return "refused"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.alarm(0)


def run(
    inputs: Callable[[range, Path], Iterator[Input]], refusals: tuple[type, ...] = (ValueError,)
) -> None:
    """A fuzzer's main program. `inputs` gives one input for each seed, and has an empty folder."""

    def interrupt(*_: object) -> None:
        raise Hang

    n_inputs = int(sys.argv[1]) if len(sys.argv) > 1 else 35_000
    first = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    for number in signal.SIGPROF, signal.SIGALRM:
        signal.signal(number, interrupt)
    seeds, outcomes, slowest = range(first, first + n_inputs), Counter(), 0.0
    with tempfile.TemporaryDirectory() as folder:
        for seed, (kind, about, read) in zip(seeds, inputs(seeds, Path(folder)), strict=True):
            start = time.thread_time()
            outcome = outcome_of(read, refusals)
            slowest = max(slowest, time.thread_time() - start)
            outcomes[kind, outcome] += 1
            if outcome.startswith("FOUND") and outcomes[kind, outcome] <= 3:
                print(f"seed {seed}, {kind}, {about!a:.200}: {outcome}", flush=True)
    print(pd.Series(outcomes).unstack(0, fill_value=0).to_string())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
    print(f"{n_inputs:,} inputs; the slowest took {slowest:.2f} s; peak memory {peak:.0f} MiB")
    sys.exit(any(outcome.startswith("FOUND") for _, outcome in outcomes))
