"""Each job as topn, DuckDB and Polars spell it. `jobs.py NAME PATH ENGINE` runs it in Polars."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import polars as pl
from polars import col

LINES = 20_000_000
THREADS = 2

SCHEMAS = {
    "temperatures": (" ", {"time": "BIGINT", "temp": "DOUBLE"}),
    "orders": (",", {"id": "BIGINT", "usr": "BIGINT", "fee": "DOUBLE", "service": "BIGINT"}),
    "quoted": (",", {"id": "BIGINT", "usr": "VARCHAR", "fee": "DOUBLE", "note": "VARCHAR"}),
    "searches": ("\t", {"term": "VARCHAR", "n": "BIGINT"}),
    "tables": (" ", {"tag": "VARCHAR", "id": "BIGINT", "v": "DOUBLE"}),
    "stations": (";", {"station": "VARCHAR", "temp": "DOUBLE"}),
}
POLARS_TYPES = {"BIGINT": pl.Int64(), "DOUBLE": pl.Float64(), "VARCHAR": pl.String()}


@dataclass(frozen=True)
class Job:
    command: str
    kind: str
    sql: str
    polars: Callable[[pl.LazyFrame], pl.LazyFrame]
    piped: bool = False
    tolerance: float = 0.0
    # Which of our fields the peers print, if not all.
    shared_fields: tuple[int, ...] = ()


DAY = (col("time") // 100).alias("day")


def daily_top(rows: pl.LazyFrame) -> pl.LazyFrame:
    """The readings alone: which of several equal ones a peer picks is not defined."""
    best = col("temp").top_k(10).sort(descending=True)
    return rows.group_by(DAY).agg(best).sort("day").explode("temp")


def join_totals(rows: pl.LazyFrame) -> pl.LazyFrame:
    totals = [pl.when(col("tag") == tag).then("v").sum().alias(tag) for tag in "BA"]
    return rows.group_by("id").agg(totals).sort("id")


def station_stats(rows: pl.LazyFrame) -> pl.LazyFrame:
    temp = col("temp")
    stats = rows.group_by("station").agg(low=temp.min(), mean=temp.mean(), high=temp.max())
    return stats.sort("station")


TOP_ORDERS = Job(
    "top_orders",
    "orders",
    "SELECT row_number() OVER (), fee FROM (SELECT fee FROM t ORDER BY fee DESC LIMIT 3)",
    lambda rows: rows.select(col("fee").top_k(3).sort(descending=True)).with_row_index(offset=1),
)
JOBS = {
    "temperatures minmax": Job(
        "temperatures minmax",
        "temperatures",
        "SELECT min(temp), max(temp) FROM t",
        lambda rows: rows.select(low=col("temp").min(), high=col("temp").max()),
    ),
    "temperatures daily-minmax": Job(
        "temperatures daily-minmax",
        "temperatures",
        "SELECT time // 100 AS day, max(temp), min(temp) FROM t GROUP BY day ORDER BY day",
        lambda rows: (
            rows.group_by(DAY).agg(high=col("temp").max(), low=col("temp").min()).sort("day")
        ),
    ),
    "temperatures daily-top": Job(
        "temperatures daily-top",
        "temperatures",
        "SELECT time // 100 AS day, unnest(max(temp, 10)) FROM t GROUP BY day ORDER BY 1, 2 DESC",
        daily_top,
        shared_fields=(0, 3),
    ),
    "top_orders": TOP_ORDERS,
    "top_searches": Job(
        "top_searches --counts",
        "searches",
        "SELECT term, sum(n) AS total FROM t GROUP BY term ORDER BY total DESC, term LIMIT 10",
        lambda rows: rows.group_by("term").agg(col("n").sum()).top_k(10, by="n").sort(-col("n")),
    ),
    "join_totals": Job(
        "join_totals",
        "tables",
        "SELECT id, coalesce(sum(v) FILTER (tag = 'B'), 0), coalesce(sum(v) FILTER (tag = 'A'), 0) "
        "FROM t GROUP BY id ORDER BY id",
        join_totals,
    ),
    "station_stats": Job(
        "station_stats",
        "stations",
        "SELECT station, min(temp), avg(temp), max(temp) FROM t GROUP BY station ORDER BY station",
        station_stats,
        tolerance=0.05001,
    ),
    "top_orders, quoted": replace(TOP_ORDERS, kind="quoted"),
}
for piped in ("temperatures daily-minmax", "top_orders", "top_searches"):
    JOBS[f"{piped}, pipe"] = replace(JOBS[piped], piped=True)


def duckdb_script(job: Job, path: str) -> str:
    separator, columns = SCHEMAS[job.kind]
    quote = '"' if job.kind == "quoted" else ""
    return f"""
        SET threads = {THREADS}; SET enable_progress_bar = false;
        COPY (
            WITH t AS (FROM read_csv('{path.replace("'", "''")}', auto_detect = false,
                header = false, delim = '{separator}', quote = '{quote}', escape = '{quote}',
                columns = {columns}, buffer_size = 2097152))
            {job.sql}
        ) TO '/dev/stdout' (HEADER false)"""


def run_polars(job: Job, path: str, engine: Literal["streaming", "in-memory"]) -> None:
    separator, columns = SCHEMAS[job.kind]
    start = time.perf_counter()
    rows = pl.scan_csv(
        Path(path).read_bytes() if job.piped else path,
        has_header=False,
        separator=separator,
        quote_char='"' if job.kind == "quoted" else None,
        schema={name: POLARS_TYPES[kind] for name, kind in columns.items()},
    )
    text = job.polars(rows).collect(engine=engine).write_csv(include_header=False)
    print(f"{text}seconds {time.perf_counter() - start}")


if __name__ == "__main__":
    run_polars(
        JOBS[sys.argv[1]], sys.argv[2], "streaming" if sys.argv[3] == "streaming" else "in-memory"
    )
