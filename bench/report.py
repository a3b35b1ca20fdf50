"""What the comparisons share: summary figures, and their sections of docs/performance.md."""

import os
import platform
import re
import statistics
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "performance.md"


def geometric_mean(ratios: Iterable[float]) -> float:
    return statistics.geometric_mean(ratios)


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
