"""Five error rates for each intersection of gender and age, with Fairlearn's MetricFrame and no intervals."""
import json
import sys

import pandas as pd
from fairlearn.metrics import MetricFrame, false_negative_rate, false_positive_rate, selection_rate
from sklearn.metrics import accuracy_score, precision_score

rows = pd.read_csv(sys.argv[1])
frame = MetricFrame(
    metrics={
        "selection": selection_rate,
        "accuracy": accuracy_score,
        "false-positive": false_positive_rate,
        "false-negative": false_negative_rate,
        "precision": precision_score,
    },
    y_true=rows["truth"],
    y_pred=rows["prediction"],
    sensitive_features=rows[["gender", "age"]],
)
print(json.dumps({"rates": {measure: sorted(rates) for measure, rates in frame.by_group.items()}}))
