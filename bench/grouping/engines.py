"""The grouping jobs in DuckDB and Polars: one thread, on a table that is already in memory."""

import importlib.util
import os
import re
import shutil
import statistics
import subprocess
import time
from pathlib import Path

RUNS = 3


def duckdb_seconds(csv: Path, job: str, keys: list[str]) -> float:
    columns = {
        "count": "count(*)",
        "sum": "sum(value)",
        "minmax": "min(value), max(value)",
        "top1": "max(value)",
        "top10": "max(value, 10)",
        "top100": "max(value, 100)",
        "several": "count(*), sum(value), min(value), max(value)",
        "top_groups": "count(*) AS n",
    }[job]
    key = ", ".join(keys)
    best = f"ORDER BY n DESC, {key} LIMIT 10" if job == "top_groups" else ""
    query = f"CREATE OR REPLACE TABLE r AS SELECT {key}, {columns} FROM t GROUP BY {key} {best};\n"
    script = f"CREATE TABLE t AS FROM '{csv.name}'; SET threads=1;\n.timer on\n{query * RUNS}"
    output = subprocess.check_output(["duckdb", "-bail"], input=script, text=True, cwd=csv.parent)
    return statistics.median(map(float, re.findall(r"real ([\d.]+)", output)))


def polars_seconds(csv: Path, job: str, keys: list[str]) -> float:
    os.environ["POLARS_MAX_THREADS"] = "1"
    import polars as pl

    value = pl.col("value")
    extremes = [value.min().alias("min"), value.max().alias("max")]
    columns = {
        "count": [pl.len()],
        "sum": [value.sum()],
        "minmax": extremes,
        "top1": [value.max()],
        "top10": [value.top_k(10)],
        "top100": [value.top_k(100)],
        "several": [pl.len(), value.sum(), *extremes],
        "top_groups": [pl.len()],
    }[job]
    query = pl.read_csv(csv).rechunk().lazy().group_by(keys).agg(columns)
    if job == "top_groups":
        query = query.top_k(10, by="len")
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        query.collect()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def engine_seconds(csv: Path, job: str) -> dict[str, float]:
    """The median time of each engine that is installed."""
    with csv.open() as lines:
        keys = lines.readline().split(",")[:-1]
    times = {}
    if shutil.which("duckdb"):
        times["DuckDB"] = duckdb_seconds(csv, job, keys)
    if importlib.util.find_spec("polars"):
        times["Polars"] = polars_seconds(csv, job, keys)
    return times
