#!/usr/bin/env python3
"""Time everyday calls beside hand-written code, and rewrite their section of the docs."""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from report import machine, medians, replace_section, table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with TOPN_BUILD_BENCH=ON")
    program = parser.parse_args().build / "bench" / "everyday" / "bench_everyday"
    repeat = ["--benchmark_repetitions=5", "--benchmark_min_time=0.02"]
    ratios: dict[str, dict[int, str]] = defaultdict(dict)
    for cell, times in medians(program, "real_time", *repeat).items():
        name, size = cell.split("/")
        ratios[name][int(size)] = f"{times['hand'] / times['topn']:.2f}"
    header = ["Call", *(f"{size:,} rows" for size in next(iter(ratios.values())))]
    text = f"""
How many times faster each call is than the obvious code on the standard library, both at `-O2`.
That code's floating sums round at every step, and it leaves ties and NaN to chance.

{table(header, ([name, *by_size.values()] for name, by_size in ratios.items()))}

`bench/everyday/compare.py BUILD`, on {machine()}.
"""
    replace_section("everyday", text)


if __name__ == "__main__":
    main()
