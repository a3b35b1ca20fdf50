"""Time the jobs under Spark beside Spark SQL, and rewrite their section of docs/distributed.md.

Run it as `examples/spark/submit bench/spark/compare.py BUILD`.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from pyspark.sql import SparkSession

HERE = Path(__file__).resolve().parent
DRIVER = HERE.parent.parent / "examples" / "spark" / "driver.py"
sys.path[:0] = [str(HERE.parent), str(DRIVER.parent)]
from driver import Job, run_job  # noqa: E402
from report import ROOT, machine, replace_section, table  # noqa: E402

LINES = 10_000_000
ROUNDS = 3


@dataclass(frozen=True)
class Case:
    command: str
    data: str
    separator: str
    schema: str
    query: str
    line: str  # One row of the query's result, as the job prints it.


CASES = [
    Case(
        "temperatures daily-minmax",
        "temperatures",
        " ",
        "time LONG, value DOUBLE",
        "SELECT time DIV 100 AS day, max(value), min(value) FROM t GROUP BY day ORDER BY day",
        "{}\t{:g}:{:g}\n",
    ),
    Case(
        "top_orders",
        "orders",
        ",",
        "id LONG, user LONG, fee DOUBLE, service LONG",
        "SELECT fee FROM t ORDER BY fee DESC LIMIT 3",
        "{rank}\t{:.15g}\n",
    ),
    Case(
        "top_searches --counts",
        "searches",
        "\t",
        "term STRING, n LONG",
        "SELECT term, sum(n) AS total FROM t GROUP BY term ORDER BY total DESC, term LIMIT 10",
        "{}\t{}\n",
    ),
]


def measure(spark: SparkSession, case: Case, build: Path, path: Path) -> list[str]:
    with path.open("wb") as out:
        generator = build / "bench" / "files" / "generate_input"
        subprocess.run([generator, case.data, str(LINES)], stdout=out, check=True)
    name, *options = case.command.split()
    spark.sparkContext.addFile(str(build / "examples" / name))
    spark.read.csv(str(path), schema=case.schema, sep=case.separator).createOrReplaceTempView("t")
    ours, theirs = [], []
    for _ in range(1 + ROUNDS):
        start = time.perf_counter()
        printed, _notes = run_job(spark, Job(name, options), [str(path)])
        middle = time.perf_counter()
        rows = spark.sql(case.query).collect()
        theirs.append(time.perf_counter() - middle)
        ours.append(middle - start)
        expected = "".join(case.line.format(*row, rank=i + 1) for i, row in enumerate(rows))
        if printed.decode() != expected:
            raise RuntimeError(f"{case.command} and Spark SQL disagree")
    job, sql = statistics.median(ours[1:]), statistics.median(theirs[1:])
    size = path.stat().st_size / 1e6
    return [f"`{case.command}`", f"{size:.0f}", f"{job:.2f}", f"{sql:.2f}", f"{sql / job:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with TOPN_BUILD_BENCH=ON")
    build = parser.parse_args().build.resolve()
    spark = SparkSession.builder.getOrCreate()
    spark.sparkContext.addPyFile(str(DRIVER))
    # The default of 200 only slows a small cluster down.
    spark.conf.set("spark.sql.shuffle.partitions", 2)
    with tempfile.TemporaryDirectory() as folder:
        rows = [measure(spark, case, build, Path(folder, case.data)) for case in CASES]
    markdown = f"""
Spark {spark.version} with two executors of one core, on {LINES:,} lines. Tasks read their own byte
ranges, and Spark SQL reads the same file with an explicit schema. Both print the same answer.
Start-up and one warm-up run are left out; times are medians of {ROUNDS}.

{table(["Job", "MB", "Driver, s", "Spark SQL, s", "Ratio"], rows)}

{machine()}. Command: `examples/spark/submit bench/spark/compare.py BUILD`.
"""
    replace_section("spark", markdown, ROOT / "docs" / "distributed.md")


if __name__ == "__main__":
    main()
