"""Running Python as a child process, for a fresh start, its whole time or its peak memory."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

Result = TypeVar("Result")

CLI = ("-m", "tfidf_store")

# A child's peak starts from its parent's, and the benchmark is large, so a small process stands between.
GO_BETWEEN = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
CALLER = """
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
function, arguments = pickle.load(sys.stdin.buffer)
pickle.dump(function(*arguments), sys.stdout.buffer)
"""
MAXRSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def variables() -> dict[str, str]:
    # An installed package has its bytecode. Without it, start-up would time Python's compiler.
    return {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def python(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(
        [sys.executable, *arguments], capture_output=True, encoding="utf-8", env=variables()
    )
    if done.returncode:
        raise RuntimeError(f"exit {done.returncode}: {done.stderr.strip()}")
    return done


def cost_of(*arguments: str | Path) -> Cost:
    elapsed, peak = python("-c", GO_BETWEEN, *arguments).stdout.split()
    return Cost(float(elapsed), int(peak) * MAXRSS_UNIT_BYTES)


def in_new_process(function: Callable[..., Result], *arguments: Any) -> Result:
    request = pickle.dumps(sys.path) + pickle.dumps((function, arguments))
    command = [sys.executable, "-c", CALLER]
    done = subprocess.run(command, input=request, stdout=subprocess.PIPE, env=variables(), check=True)
    result: Result = pickle.loads(done.stdout)
    return result
