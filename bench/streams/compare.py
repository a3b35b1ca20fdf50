#!/usr/bin/env python3
"""Time `frequent` and sliding windows beside their peers, and rewrite their section of the docs."""

import argparse
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from report import geometric_mean, machine, replace_section, table

ROWS = 8_000_000
# approx_top_k can take minutes at the larger capacity, so it gets the smaller one and fewer rows.
DUCKDB_ROWS = 1_000_000
DUCKDB_CAPACITY = 10_000
SKEWS = ["0", "0.8", "1.05", "1.3"]


def figures(*command: str | Path) -> list[list[str]]:
    return [line.split("\t") for line in subprocess.check_output(command, text=True).splitlines()]


def duckdb_ns(stream: Path, keys: str, capacity: int) -> float:
    """approx_top_k keeps three counters for each key that it lists."""
    column = "UBIGINT" if keys == "integer" else "VARCHAR"
    source = f"read_csv('{stream.name}', header=false, columns={{k: '{column}'}})"
    query = f"SELECT len(approx_top_k(k, {capacity // 3})) FROM t;\n"
    load = f"CREATE TABLE t AS FROM {source} LIMIT {DUCKDB_ROWS};"
    script = f"{load} SET threads=1;\n.timer on\n{query * 3}"
    output = subprocess.check_output(["duckdb"], input=script, text=True, cwd=stream.parent)
    return statistics.median(map(float, re.findall(r"real ([\d.]+)", output))) * 1e9 / DUCKDB_ROWS


def frequent_section(programs: Path) -> str:
    rows, over_sketch, over_duckdb = [], [], []
    with tempfile.TemporaryDirectory() as folder:
        stream = Path(folder, "stream.csv")
        for keys, skew in ((keys, skew) for keys in ("integer", "string") for skew in SKEWS):
            for line in figures(programs / "bench_frequent", keys, skew, stream):
                capacity, ours, theirs, single, batch, sketch, gap, their_gap = map(float, line)
                over_sketch.append(sketch / batch)
                duckdb = "not run"
                if shutil.which("duckdb") and capacity <= DUCKDB_CAPACITY:
                    over_duckdb.append(duckdb_ns(stream, keys, int(capacity)) / batch)
                    duckdb = f"{over_duckdb[-1]:.1f}"
                rows.append(
                    [keys, skew, f"{capacity:,.0f}", f"{ours / 1024:,.0f} / {theirs / 1024:,.0f}"]
                    + [f"{gap:.0f} / {their_gap:.0f}", f"{batch:.1f}", f"{sketch / batch:.2f}"]
                    + [f"{sketch / single:.2f}", duckdb]
                )
    header = ["Keys", "Skew", "Capacity", "KiB, ours / sketch", "Widest gap, ours / sketch"]
    header += ["ns a row", "× sketch", "× sketch, one `add` at a time", "× DuckDB"]
    means = f"{geometric_mean(over_sketch):.1f} times the sketch"
    if over_duckdb:
        means += f" and {geometric_mean(over_duckdb):.1f} times DuckDB"
    return f"""
`aggregate(keys, frequent(capacity))` on one thread, over {ROWS:,} rows drawn from 100 million keys
with a power law of the given skew. Strings have 6 to 20 letters. The sketch is the design of Apache
DataSketches' frequent items (Misra–Gries, purged by a sampled median), written for this comparison
on `boost::unordered_flat_map`; it is not their code. Our capacity is chosen to fit the memory
that the sketch holds at the end of that stream, and both list that many keys. The gap is
`upper - lower`. DuckDB runs `approx_top_k` on a table in memory, with as many counters as our
capacity, over the first {DUCKDB_ROWS:,} rows;
it is left out at the larger capacity, where it can take minutes.

{table(header, rows)}

The geometric mean is {means}.
"""


def window_section(programs: Path) -> str:
    rows = [
        [kind, f"{int(length):,}", f"{float(ours):.1f}", f"{float(theirs) / float(ours):.2f}"]
        for kind, length, ours, theirs in figures(programs / "bench_window")
    ]
    return f"""
`make_window(n, minmax())` with a result after every row of random input, beside two monotonic
queues on `std::deque`:

{table(["Values", "Window", "ns a row", "× deque"], rows)}
"""


def everyday_section(programs: Path) -> str:
    rows = []
    for name, length, *times in figures(programs / "bench_everyday_windows"):
        pairs = zip(map(float, times[::2]), map(float, times[1::2]), strict=True)
        cells = [f"{theirs / ours:.2f} ({ours:,.0f} ns)" for ours, theirs in pairs]
        rows.append([name, f"{int(length):,}", *cells])
    header = ["Aggregation", "Window", "By rows, every row", "By rows, now and then"]
    header += ["By time, every row", "By time, now and then"]
    return f"""
How many times faster a window is than the obvious code on the standard library, both at `-O2`, and
our time for a row. A result is taken after every row, or after every 1,000. That code keeps a
`std::deque` beside a running total, a `std::multiset` or a `std::unordered_map`, or is a monotonic
queue. Its floating sums drift, and its groups come in no order. Rows are 0 to 2 ticks apart.

{table(header, rows)}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with TOPN_BUILD_BENCH=ON")
    programs = parser.parse_args().build.resolve() / "bench" / "streams"
    footer = (
        f"\nRatios of medians. {machine()}.\n"
        "The peers of the first two tables are built with `-O3 -march=native`.\n"
        "Command: `bench/streams/compare.py BUILD`."
    )
    sections = frequent_section(programs) + window_section(programs) + everyday_section(programs)
    replace_section("streams", sections + footer)


if __name__ == "__main__":
    main()
