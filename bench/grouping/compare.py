#!/usr/bin/env python3
"""Time grouping, sums and threads beside their peers, and rewrite their section of the docs."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from engines import engine_seconds

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from report import geometric_mean, machine, medians, replace_section, table

JOBS = ["count", "sum", "minmax", "top1", "top10", "top100", "several", "top_groups"]
KEYS = ["sparse", "dense", "short", "long", "pair"]
ORDERS = ["uniform", "zipf", "clustered"]
GROUPS = [10, 1_000, 10_000, 100_000, 1_000_000]
ENGINE_GROUPS = [1_000_000]
MAPS = ["boost", "absl", "std"]


def cells() -> list[str]:
    """Every job meets every size and every kind of key once, and the orders take turns."""
    grid = [
        f"{job}/{KEYS[(row + column) % 5]}/{ORDERS[(row + 2 * column) % 3]}/{groups}"
        for row, job in enumerate(JOBS)
        for column, groups in enumerate(GROUPS)
    ]
    largest = ["count/sparse/uniform", "top_groups/short/zipf"]
    return grid + [f"{cell}/10000000" for cell in largest]


def ns_per_row(program: Path, cell: str) -> dict[str, float]:
    times = medians(program, "real_time", "--benchmark_enable_random_interleaving=true", cell)[cell]
    rows = int(subprocess.check_output([program, "--rows", cell]))
    job, *_, groups = cell.split("/")
    if int(groups) in ENGINE_GROUPS:
        with tempfile.TemporaryDirectory() as folder:
            csv = Path(folder, "rows.csv")
            subprocess.run([program, f"--dump={csv}", cell], check=True)
            times |= {name: 1e9 * seconds for name, seconds in engine_seconds(csv, job).items()}
    print(cell, file=sys.stderr)
    return {name: time / rows for name, time in times.items()}


def grouping_section(program: Path) -> str:
    rows, ratios = [], []
    for cell in cells():
        times = ns_per_row(program, cell)
        ours = times["topn"]
        peer = min((name for name in times if not name.startswith("topn")), key=times.__getitem__)
        best_map = min(times[name] for name in MAPS if name in times)
        ratios.append(
            (times[peer] / ours, best_map / times["topn-add"], ours / times["topn-threads"])
        )
        *words, groups = cell.split("/")
        engines = [f"{times[e] / ours:.1f}" if e in times else "" for e in ("DuckDB", "Polars")]
        rows.append(
            [*words, f"{int(groups):,}", f"{ours:.1f}", peer]
            + [f"{ratio:.2f}" for ratio in ratios[-1]]
            + engines
        )
    serial, single, threaded = zip(*ratios, strict=True)
    summary = [
        [name, f"{geometric_mean(values):.2f}", f"{min(values):.2f}"]
        + [f"{sum(value < bar for value in values)} of {len(values)} under {bar}"]
        for name, values, bar in (
            ("One thread, × the fastest peer", serial, 1.3),
            ("One `add` at a time, × the fastest map", single, 1),
            ("Two threads, × one", threaded, 1.7),
        )
    ]
    header = ["Job", "Keys", "Order", "Groups", "ns a row", "Fastest peer", "× that"]
    header += ["`add` × map", "Two threads", "× DuckDB", "× Polars"]
    return f"""
{table(["", "Geometric mean", "Worst", "Cells"], summary)}

Each cell groups 4 to 20 million rows of a key and a double, and includes building the result. The
peers are `boost::unordered_flat_map`, `absl::flat_hash_map` and `std::unordered_map` with a heap
for each group and, at 1M groups, DuckDB and Polars on one thread with the table in memory. Their
sums round at every step; ours are exact. Keys are sparse or dense 64-bit integers, short (5 to 12
bytes) or long (35 to 42) strings, or a pair of 32-bit integers. `several` is count, sum and minmax
together.

{table(header, rows)}
"""


def memory_section(program: Path) -> str:
    wanted = [f"{job}/sparse/uniform/1000000" for job in ("count", "sum", "minmax", "top10")]
    wanted += ["count/dense/uniform/1000000", "count/short/uniform/1000000"]
    chosen = "--benchmark_filter=/(topn|boost|absl|std)/"
    rows = []
    for cell, peaks in medians(program, "peak_bytes", chosen, "--memory", *wanted).items():
        ours = peaks.pop("topn")
        peer = min(peaks, key=peaks.__getitem__)
        sizes = [f"{ours / 2**20:.0f}", f"{peaks[peer] / 2**20:.0f} ({peer})"]
        rows.append([*cell.split("/")[:2], *sizes, f"{ours / peaks[peer]:.2f}"])
    return f"""
The state's peak memory at a million groups, counted at `operator new`:

{table(["Job", "Keys", "MiB", "Smallest map's MiB", "Ratio"], rows)}
"""


def sums_section(program: Path) -> str:
    repeat = ["--benchmark_repetitions=5", "--benchmark_min_time=0.05"]
    rows = []
    for cell, times in medians(program, "real_time", *repeat).items():
        values, count = cell.split("/")
        ours = times["topn"]
        rows.append(
            [values, f"{int(count):,}", f"{ours / int(count):.2f}"]
            + [f"{times['accumulate'] / ours:.2f}", f"{ours / times['read']:.2f}"]
            + [f"{ours / times['threads']:.2f}"]
        )
    header = ["Values", "Count", "ns a value", "× std::accumulate", "Cost in reads", "Two threads"]
    return f"""
The exact `sum` of an array, beside `std::accumulate`, which rounds or wraps. The large integer
sums only read memory, so their last column is the most that a second thread can add to a job that
waits on it. Small inputs start no thread.

{table(header, rows)}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with the benchmarks built")
    programs = parser.parse_args().build / "bench" / "grouping"
    grouping = programs / "bench_grouping"
    text = grouping_section(grouping) + memory_section(grouping)
    text += sums_section(programs / "bench_sums")
    replace_section("grouping", f"{text}\n`bench/grouping/compare.py BUILD`, on {machine()}.")


if __name__ == "__main__":
    main()
