#!/usr/bin/env python3
"""Time `encode` and `decode` beside building the state, and rewrite their section of the docs."""

import argparse
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from report import machine, replace_section, table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with TOPN_BUILD_BENCH=ON")
    program = parser.parse_args().build.resolve() / "bench" / "wire" / "bench_wire"
    output = subprocess.check_output([program], text=True)
    *jobs, (encoded, own) = (line.split("\t") for line in output.splitlines())
    rows = [
        [job, count, f"{float(size):.1f}", f"{float(build):.0f}"]
        + [f"{float(each) / float(build):.2f}" for each in times]
        for job, count, size, build, *times in jobs
    ]
    header = [
        "Job",
        "Rows a group",
        "Bytes a group",
        "Build, ms",
        "Encode / build",
        "Decode / build",
    ]
    replace_section(
        "wire",
        f"""
A million groups, built by `add_range` from rows in random order. With one row a group, decoding has
as many keys to enter into the table as building had, and the bytes to check and parse as well.

{table(header, rows)}

An encoded top 1,000 takes {int(encoded):,} bytes, for {int(own):,} bytes of rows.

Ratios of medians. {machine()}. Command: `bench/wire/compare.py BUILD`.
""",
    )


if __name__ == "__main__":
    main()
