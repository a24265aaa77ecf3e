"""Writes this folder's files: one small simulated table, as real programs save it.

pip install pandas pyarrow polars duckdb fastparquet openpyxl xlsxwriter odfpy pyreadstat; python write.py
"""
import datetime as dt
import os
from decimal import Decimal

import duckdb
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import xlsxwriter

os.chdir(os.path.dirname(os.path.abspath(__file__)))
IDS = [2**60 + 1, 2**60 + 2, 7]
people = pd.DataFrame(
    {"id": IDS, "name": ["José", "a, b", None], "gender": pd.Categorical(["M", "F", "F"]), "height": [1.82, 1.6, None]}
)
for codec in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]:
    pq.write_table(pa.Table.from_pandas(people).replace_schema_metadata(), f"people-{codec}.parquet", compression=codec, store_schema=False)
people.set_index("id").to_parquet("people-indexed.parquet", row_group_size=2, data_page_version="2.0")
people.to_parquet("people-fastparquet.parquet", engine="fastparquet")
pl.from_pandas(people).write_parquet("people-polars.parquet")
duckdb.sql("copy (from 'people-none.parquet') to 'people-duckdb.parquet' (parquet_version v2)")
people.to_csv("people.csv.gz", index=False)
people.to_csv("people.csv.zip", index=False)
people.to_json("people.jsonl.gz", orient="records", lines=True)
for orient in ["split", "table", "index", "columns"]:
    people.to_json(f"people-{orient}.json", orient=orient)
pd.DataFrame({"gender": ["M", "F", "F"]}, index=pd.RangeIndex(10, 16, 2, name="id")).to_parquet("range-index.parquet")

tags = [[{"label": "hat", "score": 0.9}, {"label": "tie", "score": 0.73}], [], None]
types = {
    "unsigned": pa.array([2**64 - 1, 0, None], pa.uint64()),
    "single": pa.array([0.9, 1e-7, None], pa.float32()),
    "flag": [True, False, None],
    "day": [dt.date(2020, 2, 29), dt.date(1900, 1, 1), None],
    "moment": pa.array([dt.datetime(2020, 1, 2, 3, 4, 5), dt.datetime(1969, 12, 31), None], pa.timestamp("ns")),
    "price": pa.array([Decimal("1100.10"), Decimal("-0.05"), None], pa.decimal128(9, 2)),
    "long": pa.array([Decimal(10**30 + 1), Decimal(100), None], pa.decimal128(38, 0)),
    "words": [["hat", "bow, tie"], [], None],
    "scores": pa.array([[0.9, 0.73], [], None], pa.list_(pa.float32())),
    "tags": pa.array(tags, pa.list_(pa.struct([("label", pa.string()), ("score", pa.float32())]))),
    "image": [{"bytes": b"\xff\xd8\xff\x00", "path": "a.jpg"}, {"bytes": None, "path": "b.jpg"}, None],
    "map": pa.array([[("hat", 0.9)], [], None], pa.map_(pa.string(), pa.float64())),
}
pq.write_table(pa.table(types), "types.parquet", store_schema=False)
pl.from_arrow(pa.table(types).drop_columns("map")).write_parquet("types-polars.parquet")
pq.write_table(pa.table({"id": pa.nulls(20_000_001, pa.int8())}), "too-long.parquet", row_group_size=10**8, compression="zstd")

book = openpyxl.Workbook()
sheet = book.active
sheet.title = "R&D é"
for row in [["People"], ["id", "About"], [None, "gender", "code"], [7, "F", 1], [12, None, 2], [], [123456, "M", 3], [9, None, 4]]:
    sheet.append(row)
for cells in ["A1:C1", "A2:A3", "B2:C2", "B4:B6", "B7:B8"]:
    sheet.merge_cells(cells)
for row in range(4, 9):
    sheet.cell(row, 1).number_format = "00000"
    sheet.cell(row, 3).number_format = '"P-"000'
book.save("layout-openpyxl.xlsx")
with xlsxwriter.Workbook("layout-xlsxwriter.xlsx") as book:
    book.add_worksheet("Notes").write("A1", "Read me")
    sheet = book.add_worksheet()
    sheet.write_row("B3", ["id", "gender", "code"])
    sheet.write_column("B4", [7, 12, 123456, 9], book.add_format({"num_format": "00000"}))
    sheet.write_column("D4", [1, 2, 3, 4], book.add_format({"num_format": "\\P\\-000"}))
    sheet.merge_range("C4:C5", "F")
    sheet.merge_range("C6:C7", "M")

small = pd.DataFrame({"id": ["a"], "x": [1.5]})
small.to_stata("other-114.dta")
small.to_stata("other-118.dta", version=118)
pyreadstat.write_sav(small, "other.sav")
small.to_feather("other.feather")
small.to_excel("other.ods", index=False)
small.to_pickle("other.pkl")
with pa.ipc.new_stream("other.arrow", pa.Table.from_pandas(small).schema) as stream:
    stream.write_table(pa.Table.from_pandas(small))
