"""Tests each label's share of women's images against men's, with polars and vectorised chi-squares."""
import sys
from pathlib import Path

import polars as pl

from two_by_two import test_counts

folder = Path(sys.argv[1])
people = pl.read_csv(folder / "people.csv")
women = int((people["gender"] == "Female").sum())
counts = (
    pl.scan_csv(folder / "labels.csv")
    .unique(["id", "label"])
    .join(people.lazy(), on="id")
    .group_by("label")
    .agg(count=(pl.col("gender") == "Female").sum(), referenceCount=(pl.col("gender") == "Male").sum())
    .filter(pl.col("count") + pl.col("referenceCount") >= 5)
    .collect()
)
tests = test_counts(counts["count"].to_numpy(), counts["referenceCount"].to_numpy(), women, len(people) - women)
counts.with_columns(**tests).write_csv(folder / "polars.csv")
