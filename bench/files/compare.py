#!/usr/bin/env python3
"""Time the example jobs beside DuckDB and Polars, and rewrite their section of the docs.

Needs the `duckdb` program, Polars, GNU time, and 13 GB of room for the inputs.
"""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import polars

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from jobs import JOBS, LINES, THREADS, Job, duckdb_script
from report import machine, replace_section, table

RUNS = 3
LONG = 10 * LINES


@dataclass
class Run:
    seconds: float
    mebibytes: float
    output: str


def run(command: list[str], piped: Path | None = None) -> Run:
    """One whole process, which reads `piped` through `cat` if that is given."""
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        feeder = subprocess.Popen(["cat", piped], stdout=subprocess.PIPE) if piped else None
        done = subprocess.run(
            ["time", "-f", "%M", "-o", usage.name, *command],
            stdin=feeder.stdout if feeder else subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=True,
            env={**os.environ, "POLARS_MAX_THREADS": str(THREADS)},
        )
        seconds = time.perf_counter() - start
        if feeder:
            feeder.wait()
        return Run(seconds, int(usage.read()) / 1024, done.stdout)


def medians(runs: list[Run]) -> list[float]:
    return [
        statistics.median(r.seconds for r in runs),
        statistics.median(r.mebibytes for r in runs),
    ]


class Bench:
    def __init__(self, build: Path, data: Path) -> None:
        self.build, self.data = build, data

    def input(self, kind: str, lines: int) -> Path:
        """The generated file, read once so that it is in the page cache."""
        path = self.data / f"{kind}-{lines}.txt"
        if not path.exists():
            partial = path.with_suffix(".partial")
            with partial.open("wb") as out:
                generator = self.build / "bench" / "files" / "generate_input"
                subprocess.run([generator, kind, str(lines)], stdout=out, check=True)
            partial.rename(path)
        subprocess.run(["cat", path], stdout=subprocess.DEVNULL, check=True)
        return path

    def ours(self, command: str, path: Path | str) -> list[str]:
        program, *options = command.split()
        return [str(self.build / "examples" / program), *options, f"--threads={THREADS}", str(path)]

    def beside_peers(self, name: str) -> list[float]:
        job = JOBS[name]
        path = self.input(job.kind, LINES)
        piped, source = (path, "/dev/stdin") if job.piped else (None, str(path))
        peer = [sys.executable, str(Path(__file__).with_name("jobs.py")), name, source]
        ours, duckdb, streaming, in_memory = [], [], [], []
        for _ in range(RUNS):
            ours.append(run(self.ours(job.command, "-" if piped else path), piped))
            duckdb.append(run(["duckdb", "-noheader", "-c", duckdb_script(job, source)], piped))
            streaming.append(run([*peer, "streaming"], piped))
            in_memory.append(run([*peer, "in-memory"], piped))
        for theirs in (duckdb, streaming, in_memory):
            check_same(job, ours[0].output, theirs[0].output)
        # Polars reports its own time, so that starting Python does not count against it.
        polars_seconds = min(
            statistics.median(float(r.output.split()[-1]) for r in runs)
            for runs in (streaming, in_memory)
        )
        return [path.stat().st_size / 1e6, *medians(ours), *medians(duckdb), polars_seconds]

    def scaling(self, name: str) -> list[float]:
        job = JOBS[name]
        figures = []
        for lines in (LINES, LONG):
            command = self.ours(job.command, self.input(job.kind, lines))
            figures += medians([run(command) for _ in range(RUNS)])
        return figures

    def approximate(self) -> list[float]:
        path = self.input("long-tail", LONG)
        exact = run(self.ours("top_searches -n 100", path))
        command = self.ours("top_searches -n 100 --approx 100000", path)
        runs = [run(command) for _ in range(RUNS)]
        found = len(set(exact.output.split()) & set(runs[0].output.split()))
        return [exact.seconds, exact.mebibytes, *medians(runs), found]


def check_same(job: Job, ours: str, theirs: str) -> None:
    """Stop unless a peer printed the numbers that we did. Its last line may be its time."""
    if job.shared_fields:
        lines = (line.split("\t") for line in ours.splitlines())
        ours = " ".join(fields[index] for fields in lines for index in job.shared_fields)
    number = r"-?\d+(?:\.\d+)?"
    wanted = [float(text) for text in re.findall(number, ours)]
    found = [float(text) for text in re.findall(number, theirs.split("seconds ")[0])]
    if len(wanted) != len(found) or not all(
        math.isclose(a, b, rel_tol=1e-9, abs_tol=job.tolerance)
        for a, b in zip(wanted, found, strict=True)
    ):
        sys.exit(f"{job.command}: a peer's answer differs")


SCALED = ["temperatures daily-minmax", "top_searches"]


def section(figures: dict[str, list[float]]) -> str:
    rows = []
    for name in JOBS:
        megabytes, ours, memory, duckdb, duckdb_memory, polars_seconds = figures[name]
        rows.append(
            [name, f"{megabytes:.0f}", f"{ours:.3f}", f"{duckdb:.2f}", f"{polars_seconds:.2f}"]
            + [
                f"**{min(duckdb, polars_seconds) / ours:.1f}**",
                f"{memory:.0f} / {duckdb_memory:.0f}",
            ]
        )
    header = ["Job", "MB", "topn, s", "DuckDB, s", "Polars, s", "× the faster"]
    scaled = [
        [name, *(f"{value:.{digits}f}" for value, digits in zip(row, (3, 0, 2, 0), strict=True))]
        for name in SCALED
        for row in [figures[f"long {name}"]]
    ]
    exact, exact_memory, approx, approx_memory, found = figures["approx"]
    duckdb_version = subprocess.check_output(["duckdb", "--version"], text=True).split()[0]
    return f"""
The example jobs with default options, on generated files of {LINES:,} lines in the page cache:
the whole process on {THREADS} threads, median of {RUNS} interleaved runs. DuckDB {duckdb_version}
and Polars {polars.__version__} get explicit schemas, and must print the same answers. Polars is
timed inside its process, on the faster of its two engines. Pipes are fed by `cat`.

{table([*header, "Peak MiB, topn / DuckDB"], rows)}

Ten times as many lines, with the same groups:

{table(["Job", "20M lines, s", "Peak MiB", "200M lines, s", "Peak MiB"], scaled)}

On {LONG:,} searches with 51 million distinct terms (Zipf, with a quarter of the lines unique),
`top_searches -n 100 --approx 100000` takes {approx:.1f} s and {approx_memory:.0f} MiB, and finds
{found:.0f} of the true top 100. The exact run takes {exact:.1f} s and {exact_memory:,.0f} MiB.

{machine()}. To rerun: `bench/files/compare.py BUILD DATA`.
"""


def main() -> None:
    cells = [*JOBS, *(f"long {name}" for name in SCALED), "approx"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build with TOPN_BUILD_BENCH=ON")
    parser.add_argument("data", type=Path, help="a folder for the inputs and the figures")
    parser.add_argument("--only", choices=cells, help="rerun one row, and keep the others' figures")
    arguments = parser.parse_args()
    arguments.data.mkdir(parents=True, exist_ok=True)
    bench = Bench(arguments.build, arguments.data)
    saved = arguments.data / "figures.json"
    figures = json.loads(saved.read_text()) if arguments.only and saved.exists() else {}
    for cell in [arguments.only] if arguments.only else cells:
        if cell == "approx":
            figures[cell] = bench.approximate()
        elif cell in JOBS:
            figures[cell] = bench.beside_peers(cell)
        else:
            figures[cell] = bench.scaling(cell.removeprefix("long "))
        print(cell, *(f"{value:.3f}" for value in figures[cell]), flush=True)
        saved.write_text(json.dumps(figures))
    if all(cell in figures for cell in cells):
        replace_section("files", section(figures))


if __name__ == "__main__":
    main()
