"""Tests each label's share of women's images against men's, as an analyst would with pandas and scipy."""
import sys
from pathlib import Path

import pandas as pd
from scipy import stats

folder = Path(sys.argv[1])
people = pd.read_csv(folder / "people.csv")
labels = pd.read_csv(folder / "labels.csv").drop_duplicates(["id", "label"])
totals = people["gender"].value_counts()
counts = labels.merge(people, on="id").groupby(["label", "gender"]).size().unstack(fill_value=0)
counts = counts[counts.sum(axis=1) >= 5]
women, men = int(totals["Female"]), int(totals["Male"])

rows = []
for label, count, reference in zip(counts.index, counts["Female"], counts["Male"]):
    table = [[count, women - count], [reference, men - reference]]
    test = stats.chi2_contingency(table)
    p = stats.fisher_exact(table).pvalue if test.expected_freq.min() < 5 else test.pvalue
    rows.append((label, count, reference, test.statistic, p))
result = pd.DataFrame(rows, columns=["label", "count", "referenceCount", "chiSquare", "p"])
result["q"] = stats.false_discovery_control(result["p"])
result.to_csv(folder / "pandas.csv", index=False)
