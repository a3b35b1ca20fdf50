"""What the comparisons share: summary figures, and their sections of docs/performance.md."""

import json
import os
import platform
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "performance.md"


def geometric_mean(ratios: Iterable[float]) -> float:
    return statistics.geometric_mean(ratios)


def medians(program: Path, field: str, *arguments: str) -> dict[str, dict[str, float]]:
    """The median of a Google Benchmark field, by cell and contender."""
    command = [str(program), "--benchmark_format=json", *arguments]
    samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for run in json.loads(subprocess.check_output(command))["benchmarks"]:
        if run.get("error_occurred"):
            sys.exit(f"{run['name']}: {run['error_message']}")
        if run["run_type"] == "iteration":
            parts = [p for p in run["name"].split("/") if ":" not in p and "_time" not in p]
            samples["/".join(parts[:-1])][parts[-1]].append(run[field])
    return {
        cell: {name: statistics.median(values) for name, values in contenders.items()}
        for cell, contenders in samples.items()
    }


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cells) + " |" for cells in lines)


def machine() -> str:
    """The processor, core count and compiler, for the line under a table."""
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    version = [os.environ.get("CXX", "g++"), "--version"]
    compiler = subprocess.check_output(version, text=True).splitlines()[0]
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, {compiler}"


def replace_section(name: str, markdown: str, page: Path = PAGE) -> None:
    """Rewrite the text between the page's `begin name` and `end name` comments."""
    begin, end = f"<!-- begin {name} -->\n", f"<!-- end {name} -->"
    before, rest = page.read_text().split(begin)
    _, after = rest.split(end)
    page.write_text(f"{before}{begin}{markdown.strip()}\n{end}{after}")
