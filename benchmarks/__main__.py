"""`python -m benchmarks [CASE...]` prints a Markdown table. Each case has a process of its own."""

import os
import resource
import subprocess
import sys
import tempfile
from contextlib import redirect_stdout
from importlib import import_module

CASES = ["trajectories", "svr", "lupi", "extraction", "predict", "rerun", "scale"]


def run_here(case: str) -> None:
    table = sys.stdout
    with tempfile.TemporaryDirectory() as cache, redirect_stdout(sys.stderr):
        os.environ["ZSAR_CACHE"] = cache
        for row in import_module(f"benchmarks.{case}").run():
            times = [f"{seconds:.3g} s" for seconds in (row.seconds, row.peer_seconds)]
            ratio = f"**{row.peer_seconds / row.seconds:.3g}x**"
            cells = [row.work, row.peer, *times, ratio, f"{peak_gigabytes():.1f} GB", row.note]
            print("|", " | ".join(cells), "|", file=table, flush=True)


def peak_gigabytes() -> float:
    """Of the largest process so far in this case, the peer's included."""
    kinds = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    peak = max(resource.getrusage(kind).ru_maxrss for kind in kinds)
    return peak / (1e9 if sys.platform == "darwin" else 1e6)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--here"]:
        run_here(sys.argv[2])
    elif unknown := set(sys.argv[1:]) - set(CASES):
        sys.exit(f"No such case: {', '.join(unknown)}. There are: {', '.join(CASES)}.")
    else:
        print("| Work | Peer | zsar | Peer | Ratio | Peak memory | Notes |")
        print("|---" * 7 + "|", flush=True)
        command = [sys.executable, "-m", "benchmarks", "--here"]
        sys.exit(max([subprocess.call([*command, case]) != 0 for case in sys.argv[1:] or CASES]))
