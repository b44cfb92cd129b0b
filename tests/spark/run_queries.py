"""Runs queries on a local Spark. Usage: run_queries.py FOLDER

FOLDER/queries.json lists them, and FOLDER/results.json gets the rows of each.
A query with a delay runs as a stream in append mode, with one row in each micro-batch.
"""

import json
import os
import sys
from pathlib import Path

os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"

from pyspark.sql import SparkSession

SCHEMA = "ts TIMESTAMP, k STRING, v BIGINT"
# Moves the watermark past every other window. Its own is never emitted.
LAST_ROW = {"ts": "2100-01-01 00:00:00", "k": "last", "v": 0}

folder = Path(sys.argv[1])
spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.ui.enabled", "false")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.sql.session.timeZone", "UTC")
    .config("spark.sql.shuffle.partitions", "1")
    .config("spark.sql.codegen.wholeStage", "false")
    .config("spark.sql.warehouse.dir", str(folder / "warehouse"))
    .getOrCreate()
)


def add_file(source, name, rows):
    """Spark must not find a file that is half written."""
    partial = folder / "partial"
    partial.write_text("\n".join(map(json.dumps, rows)))
    partial.rename(source / f"{name}.json")


def run_batch(query, source):
    add_file(source, "all", query["rows"])
    spark.read.schema(SCHEMA).json(str(source)).createOrReplaceTempView("t")
    return spark.sql(query["sql"])


def run_stream(query, source):
    rows = spark.readStream.schema(SCHEMA).json(str(source))
    rows.withWatermark("ts", query["delay"]).createOrReplaceTempView("t")
    writer = spark.sql(query["sql"]).writeStream.format("memory").queryName(source.name)
    stream = writer.option("checkpointLocation", f"{source}.checkpoint").start()
    for number, row in enumerate([*query["rows"], LAST_ROW]):
        add_file(source, number, [row])
        stream.processAllAvailable()
    stream.stop()
    return spark.table(source.name)


results = []
for number, query in enumerate(json.loads((folder / "queries.json").read_text())):
    source = folder / f"source{number}"
    source.mkdir()
    try:
        table = (run_stream if "delay" in query else run_batch)(query, source)
        texts = table.select([table[name].cast("string") for name in table.columns])
        results.append({"columns": table.columns, "rows": [list(row) for row in texts.collect()]})
    except Exception as error:
        results.append({"error": str(error)})
(folder / "results.json").write_text(json.dumps(results))
spark.stop()
