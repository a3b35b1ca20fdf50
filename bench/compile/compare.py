#!/usr/bin/env python3
"""Time the build of a file that takes a top-k, and rewrite its section of the docs."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from report import machine, replace_section, table

INCLUDE = Path(__file__).resolve().parents[2] / "include"
STANDARD_HEADERS = ["algorithm", "functional", "ranges", "string", "thread", "vector"]
STANDARD = "".join(f"#include <{name}>\n" for name in STANDARD_HEADERS)
ROUNDS = 5
ORDER = "struct order { int id; double fee; };"
CASES = {
    "floats": ("", "float", "{}"),
    "structs, by a member": (ORDER, "order", "&order::fee"),
}


def sources(declarations: str, row: str, key: str) -> tuple[str, str]:
    """The same function on topn, and on the standard library alone."""
    head = f"{declarations}\nstd::vector<{row}> best(const std::vector<{row}>& rows)"
    ours = f"{{ return topn::aggregate(rows, topn::top(10, {key})); }}"
    theirs = f"""{{
      std::vector<{row}> kept(std::min<std::size_t>(10, rows.size()));
      std::ranges::partial_sort_copy(rows, kept, std::greater<>(), {key}, {key});
      return kept;
    }}"""
    return f"#include <topn/topn.hpp>\n{head}{ours}", f"{STANDARD}{head}{theirs}"


def build_seconds(source: str) -> float:
    command = [os.environ.get("CXX", "g++"), "-std=c++20", "-O2", f"-I{INCLUDE}"]
    start = time.perf_counter()
    subprocess.run(
        [*command, "-xc++", "-c", "-", "-o", os.devnull], input=source, text=True, check=True
    )
    return time.perf_counter() - start


def main() -> None:
    rows = []
    for name, case in CASES.items():
        rounds = [
            [build_seconds(source) for source in (*sources(*case), STANDARD)] for _ in range(ROUNDS)
        ]
        ours, *others = (statistics.median(times) for times in zip(*rounds, strict=True))
        rows.append([name, f"{ours:.2f}", *(f"{ours / other:.2f}" for other in others)])
    headers = ", ".join(f"`<{name}>`" for name in STANDARD_HEADERS)
    replace_section(
        "compile",
        f"""
Building, at `-O2`, a file that includes `<topn/topn.hpp>` and takes a top 10, beside the same file
written on {headers}.

{table(["Rows", "Seconds", "× the same file", "× those includes alone"], rows)}

Medians of {ROUNDS}. `bench/compile/compare.py`, on {machine()}.
""",
    )


if __name__ == "__main__":
    main()
