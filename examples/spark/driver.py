"""Run one of the example jobs on Spark, and print what one process would.

Tasks read their own byte ranges of plain paths, which every executor must see. URLs, such as
hdfs:// and s3a://, are read by Spark and fed to the job.
"""

import argparse
import contextlib
import itertools
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

from pyspark import RDD, SparkFiles
from pyspark.sql import SparkSession, functions

# A part costs a task and a state to shuffle, which this much input dwarfs.
PART_BYTES = 1 << 30


class JobError(Exception):
    """What a stage wrote to standard error before it failed."""


@dataclass(frozen=True)
class Job:
    """A program that Spark has shipped to each executor, and its own options."""

    name: str
    options: Sequence[str]

    def run(
        self, stage: Sequence[str], feed: Iterable[bytes] = (), **where: Any
    ) -> tuple[bytes, str]:
        """One stage's standard output and error."""
        command = [SparkFiles.get(self.name), *self.options, "--stage", *stage]
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            # A job that stops reading has failed, and its status says why.
            with (
                contextlib.suppress(BrokenPipeError),
                subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=out, stderr=err, **where
                ) as process,
            ):
                assert process.stdin
                process.stdin.writelines(feed)
            out.seek(0)
            err.seek(0)
            notes = err.read().decode(errors="replace")
            if process.returncode != 0:
                raise JobError(notes or f"{self.name} ended with status {process.returncode}")
            return out.read(), notes

    def lines(self, stage: Sequence[str], feed: Iterable[bytes] = (), **where: Any) -> list[bytes]:
        return self.run(stage, feed, **where)[0].splitlines(keepends=True)


def map_ranges(
    spark: SparkSession, job: Job, stage: list[str], paths: list[str], parts: int | None
) -> "RDD[bytes]":
    if not parts:
        folders = [entry.path for p in paths if os.path.isdir(p) for entry in os.scandir(p)]
        size = sum(map(os.path.getsize, paths + folders))
        parts = max(spark.sparkContext.defaultParallelism, size // PART_BYTES)
    folder = os.getcwd()
    return spark.sparkContext.parallelize(range(parts), parts).flatMap(
        lambda i: job.lines([*stage, "--part", f"{i}/{parts}", "--", *paths], cwd=folder)
    )


def text_by_split(batches: Iterable[Any]) -> Iterator[tuple[str, bytes]]:
    """Arrow batches of (split, line) as runs of text, with no Python step for each line."""
    from pyarrow import ListArray, compute

    for batch in batches:
        runs = compute.run_end_encode(batch["split"])
        lines = ListArray.from_arrays([0, *runs.run_ends.to_pylist()], batch["line"])
        for split, text in zip(runs.values, compute.binary_join(lines, b"\n"), strict=True):
            yield split.as_py(), text.as_py() + b"\n"


def map_splits(spark: SparkSession, job: Job, stage: list[str], urls: list[str]) -> "RDD[bytes]":
    """Spark's partitions are not in input order, so each split tells the job where it lies."""

    def run(batches: Iterable[Any]) -> Iterator[Any]:
        from pyarrow import RecordBatch

        for split, runs in itertools.groupby(text_by_split(batches), key=lambda run: run[0]):
            start, file = split.split(" ", 1)
            place = {"mapreduce_map_input_file": file, "mapreduce_map_input_start": start}
            lines = job.lines(stage, (text for _, text in runs), env=os.environ | place)
            yield RecordBatch.from_pydict({"line": lines})

    rows = spark.read.text(urls).select(
        functions.concat_ws(" ", "_metadata.file_block_start", "_metadata.file_path").alias(
            "split"
        ),
        functions.col("value").cast("binary").alias("line"),
    )
    return rows.mapInArrow(run, "line binary").rdd.map(lambda row: bytes(row.line))


def run_job(
    spark: SparkSession, job: Job, inputs: list[str], parts: int | None = None, reducers: int = 1
) -> tuple[bytes, str]:
    """The job's standard output and error."""
    threads = spark.sparkContext.getConf().get("spark.task.cpus", "1")
    stage = ["map", "--threads", threads, "--reducers", str(reducers)]
    if any("://" in each for each in inputs):
        lines = map_splits(spark, job, stage, inputs)
    else:
        lines = map_ranges(spark, job, stage, inputs, parts)
    if reducers > 1:
        by_piece = lines.keyBy(lambda line: int(line[len(b"piece-") : line.index(b"\t")]))
        pieces = by_piece.partitionBy(reducers, int).values()
        lines = pieces.mapPartitions(lambda piece: job.lines(["combine"], piece))
    return job.run(["reduce"], lines.collect())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--input", action="append", default=[], help="a path or URL; may repeat")
    parser.add_argument("--parts", type=int, help="byte ranges (default: one a core, or one a GiB)")
    parser.add_argument("--reducers", type=int, default=1, help="tasks that share the groups")
    parser.add_argument("program", help="the job's executable")
    parser.add_argument("options", nargs=argparse.REMAINDER, help="its mode and options")
    given = parser.parse_args()

    spark = SparkSession.builder.getOrCreate()
    job = Job(os.path.basename(given.program), given.options)
    # spark-submit joins Python's standard error to the results, but not Java's.
    tell = cast(Any, spark)._jvm.System.err.print
    try:
        spark.sparkContext.addFile(given.program)
        output, notes = run_job(spark, job, given.input, given.parts, given.reducers)
    except Exception as failure:
        cause = re.search(r"JobError: (.*)", str(failure))
        tell(f"{cause[1] if cause else failure}\n")
        return 1
    finally:
        spark.stop()
    tell(notes)
    sys.stdout.buffer.write(output)
    return 0


if __name__ == "__main__":
    sys.exit(main())
