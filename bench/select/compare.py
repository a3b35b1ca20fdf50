#!/usr/bin/env python3
"""Rerun the selection benchmark, and rewrite its section of docs/performance.md and its chart."""

import argparse
import json
import shlex
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import chart  # noqa: E402
import report  # noqa: E402

NUMBERS = ("float", "double", "int32", "int64")
EXTREMES = ("minmax", "min_by", "max_by")
PIECES = [
    *(f"^top/{number}/" for number in NUMBERS),
    "^(indices|zip|partial_sort)/",
    "^(batches|add|minmax|min_by|max_by)/",
    "^rows/",
]


@dataclass(frozen=True)
class Cell:
    job: str
    type: str
    order: str
    n: int
    k: int
    times: dict[str, float]

    @property
    def ours(self) -> float:
        return self.times["topn"]

    @property
    def reads(self) -> float:
        return self.ours / self.times["read"]

    @property
    def selective(self) -> bool:
        return self.n >= 1000 and self.k <= self.n // 100

    def fastest(self, prefix: str = "") -> str:
        peers = [name for name in self.times if name not in ("topn", "read")]
        return min((name for name in peers if name.startswith(prefix)), key=self.times.__getitem__)

    def gain(self, prefix: str = "") -> float:
        return self.times[self.fastest(prefix)] / self.ours


@dataclass(frozen=True)
class Group:
    """Cells that are judged alike: against the peers whose names start with `peers`."""

    title: str
    holds: Callable[[Cell], bool]
    aim: str = "1×"
    meets: Callable[[Cell], bool] | None = None
    peers: str = ""

    def misses(self, cell: Cell) -> bool:
        return not self.meets(cell) if self.meets else cell.gain(self.peers) < 1


GROUPS = [
    Group(
        "`top(k)`, n ≥ 1,000 and k ≤ n/100",
        lambda c: c.job == "top" and c.selective,
        "2×, or 1.2 reads",
        lambda c: c.gain() >= 2 or c.reads <= 1.2,
    ),
    Group(
        "`top(k)`, other n and k, against std",
        lambda c: c.job == "top" and not c.selective,
        peers="std",
    ),
    Group("`top_indices`", lambda c: c.job == "indices"),
    Group("`zip(scores, ids)`", lambda c: c.job == "zip"),
    Group("`add_range` of 4,096", lambda c: c.job == "batches"),
    Group("structs, tuples and strings", lambda c: c.job == "rows"),
    Group("`add`, uniform", lambda c: c.job == "add" and c.order == "uniform"),
    Group(
        "`add`, ascending, k ≥ 1,000",
        lambda c: c.job == "add" and c.order != "uniform" and c.k >= 1000,
        "3×",
        lambda c: c.gain() >= 3,
    ),
    Group(
        "`add`, ascending, k < 1,000",
        lambda c: c.job == "add" and c.order != "uniform" and c.k < 1000,
    ),
    Group("`partial_sort`", lambda c: c.job == "partial_sort"),
    Group(
        "`minmax`, `min_by`, `max_by`",
        lambda c: c.job in EXTREMES,
        "1.2 reads",
        lambda c: c.reads <= 1.2,
    ),
]

METHOD = """\
`python3 bench/select/compare.py` reruns this in a few minutes. topn is built at plain `-O2`, and
the peers at `-O3 -march=native`, though Highway's `VQPartialSort` and the partitioning in faiss's
reservoir come from their packaged libraries. A peer that reorders its input pays for a copy, except
in `partial_sort`. A *read* is one vectorised pass over the array from start to end.

Peers in this run: {peers}.

In each cell the contenders take turns on the same input and must agree on the answer. Times are
medians of 3 to 7 turns. A *gain* is the time of that cell's fastest peer over topn's. A small n is
measured over many different arrays, 100,000 rows in all. Up to that n, every contender rehearses
each turn, so that none is timed on caches that another left cold. A peer that takes three times as
long as another gets fewer turns, and from n = 1M on is not run at a greater n.

Measured on {machine}, on one thread. Repeat runs move a single cell by up to 25%."""


def parse(output: str) -> Iterable[Cell]:
    for run in json.loads(output)["benchmarks"]:
        if run.get("error_occurred"):
            sys.exit(f"{run['name']}: {run['error_message']}")
        job, row_type, order, n, k = run["name"].split("/")[:5]
        times = {name[3:]: time for name, time in run.items() if name.startswith("ns ")}
        yield Cell(job, row_type, order.replace("_", " "), int(n), int(k), times)


def build(folder: Path) -> Path:
    options = ["-DTOPN_BUILD_BENCH=ON", "-DTOPN_BUILD_EXAMPLES=OFF"]
    subprocess.run(["cmake", "-S", report.ROOT, "-B", folder, *options], check=True)
    subprocess.run(["cmake", "--build", folder, "--target", "select_bench"], check=True)
    return folder / "bench" / "select" / "select_bench"


def measure(command: Sequence[str], folder: Path, reuse: bool) -> list[Cell]:
    cells: list[Cell] = []
    for index, piece in enumerate(PIECES):
        saved = folder / f"selection-{index}.json"
        if not (reuse and saved.exists()):
            print(f"running {piece}", file=sys.stderr)
            options = [f"--benchmark_filter={piece}", "--benchmark_format=json"]
            saved.write_text(subprocess.check_output([*command, *options], text=True))
        cells += parse(saved.read_text())
    return cells


def summary(cells: Sequence[Cell]) -> str:
    rows = []
    for group in GROUPS:
        members = list(filter(group.holds, cells))
        gains = [cell.gain(group.peers) for cell in members]
        met = sum(not group.misses(cell) for cell in members)
        mean, spread = report.geometric_mean(gains), f"{min(gains):.2f}–{max(gains):.1f}×"
        rows.append([group.title, f"**{mean:.2f}×**", spread, group.aim, f"{met} of {len(gains)}"])
    return report.table(["Call", "Gain, geometric mean", "Range", "Aim per cell", "Met"], rows)


def grid(
    cells: Iterable[Cell], label: str, row: Callable[[Cell], str], show: Callable[[list[Cell]], str]
) -> str:
    """A table with one column for each type of row."""
    found: dict[str, dict[str, list[Cell]]] = defaultdict(lambda: defaultdict(list))
    for cell in cells:
        found[row(cell)][cell.type].append(cell)
    types = list(dict.fromkeys(name for by_type in found.values() for name in by_type))
    rows = [
        [name, *(show(by_type[t]) if t in by_type else "" for t in types)]
        for name, by_type in found.items()
    ]
    return report.table([label, *types], rows)


def size_of(cell: Cell) -> str:
    return f"{cell.n:,} / {cell.k:,}"


def time_and_gain(cells: list[Cell]) -> str:
    time = report.geometric_mean(cell.ours for cell in cells)
    return f"{time:.2f} ({report.geometric_mean(cell.gain() for cell in cells):.1f}×)"


def reads_range(cells: list[Cell]) -> str:
    return f"{min(c.reads for c in cells):.2f}–{max(c.reads for c in cells):.2f}"


def missed(cells: Sequence[Cell]) -> str:
    found: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for group in GROUPS:
        for cell in filter(group.misses, filter(group.holds, cells)):
            gain = f"{cell.gain(group.peers):.2f}×"
            figure = f"{cell.reads:.2f} reads" if cell.job in EXTREMES else gain
            found[cell.job, cell.type, size_of(cell), group.aim].append(f"{cell.order} {figure}")
    rows = [[*where, ", ".join(orders)] for where, orders in found.items()]
    return report.table(["Benchmark", "Type", "n / k", "Aim", "Orders"], rows)


def section(cells: Sequence[Cell]) -> str:
    names = sorted({name for cell in cells for name in cell.times} - {"topn", "read"})
    tops = [cell for cell in cells if cell.job == "top"]
    limited = [c for c in cells if c.n == 10_000_000 and c.k <= 1000]
    return "\n\n".join(
        [
            "![topn beside the fastest peer, by order of input](selection.svg)",
            METHOD.format(peers=", ".join(names), machine=report.machine()),
            summary(cells),
            "### Top k of numbers",
            "Nanoseconds per element (and gain over all peers), as geometric means over the orders"
            " of input. At n = 100M the input is uniform only.",
            grid(tops, "n / k", size_of, time_and_gain),
            "The same by order, over the cells with n ≥ 1,000 and k ≤ n/100:",
            grid([c for c in tops if c.selective], "Order", lambda c: c.order, time_and_gain),
            "Time in reads at n = 10M and k ≤ 1,000, from the best order to the worst. It can be"
            " below 1, as topn reads a large array in four places at once.",
            grid(limited, "Benchmark", lambda c: c.job, reads_range),
            "### Top k of other rows",
            "A `struct` is 32 bytes, ranked by a `double` member. A `tuple` holds an `int32_t`"
            " and a `double`. A `string` has 8 to 20 letters, and a `url` has 30 common bytes"
            " before them.",
            grid([c for c in cells if c.job == "rows"], "n / k", size_of, time_and_gain),
            "### Cells that miss their aim",
            f"<details><summary>Every such cell</summary>\n\n{missed(cells)}\n\n</details>",
        ]
    )


def picture(cells: Sequence[Cell]) -> str:
    panels: dict[str, Sequence[chart.Pair]] = {
        f"n = {n:,}": [
            chart.Pair(c.order, c.ours, c.times[c.fastest()], c.fastest())
            for c in cells
            if (c.job, c.type, c.n, c.k) == ("top", "float", n, 1000)
        ]
        for n in (100_000, 10_000_000)
    }
    return chart.draw("The top 1,000 of n floats: nanoseconds per element (less is better)", panels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--build",
        type=Path,
        default=report.ROOT / "build" / "bench",
        help="the build folder; CMAKE_PREFIX_PATH finds the peers",
    )
    parser.add_argument("--under", default="", help="a command to run under, such as taskset -c 2")
    parser.add_argument("--reuse", action="store_true", help="keep the results of an earlier run")
    options = parser.parse_args()
    command = [*shlex.split(options.under), str(build(options.build))]
    cells = measure(command, options.build, options.reuse)
    report.replace_section("selection", section(cells))
    (report.ROOT / "docs" / "selection.svg").write_text(picture(cells))


if __name__ == "__main__":
    main()
