"""Prints error-rates.reference.json: Fairlearn, scikit-learn and statsmodels on simulated data.

pip install fairlearn scikit-learn statsmodels
python error-rates.reference.py > error-rates.reference.json

error-rates.test.ts makes the same rows from the same seeds.
"""
import json

import numpy as np
import pandas as pd
from fairlearn import metrics as fair
from scipy import optimize, special, stats
from sklearn import metrics as sk
from statsmodels.stats import proportion


def simulate(seed, bias):
    def draw():
        nonlocal seed
        seed = seed * 48271 % 2147483647
        return seed / 2147483647

    rows = []
    for _ in range(4000):
        sex, age = "f" if draw() < 0.3 else "m", "old" if draw() < 0.25 else "young"
        truth = int(draw() < (0.25 if age == "old" else 0.35))
        noise = draw() + draw() + draw()
        score = int(20 * (noise + 0.5 * truth + (bias if sex == "f" and not truth else 0))) / 100
        kind = int(3 * draw())
        guess = kind if draw() > 0.3 + (bias if sex == "f" else 0) else int(3 * draw())
        rows.append((sex, age, truth, score, kind, guess, draw() < 0.02))
    table = pd.DataFrame(rows, columns="sex age truth score kind guess missing".split())
    return table[~table.missing].assign(group=lambda t: t.sex + " & " + t.age, flag=lambda t: (t.score >= 0.37) * 1)


def delong(rows):
    """The AUC and its variance's two parts, each with its degrees of freedom, from every pair of rows."""
    positives, negatives = (rows.score[rows.truth == each].to_numpy() for each in (1, 0))
    wins = (np.sign(positives[:, None] - negatives) + 1) / 2
    return wins.mean(), [(v.var(ddof=1) / len(v), len(v) - 1) for v in (wins.mean(0), wins.mean(1))]


def reach(parts):
    variance = sum(v for v, _ in parts)
    return stats.t.ppf(0.975, variance**2 / sum(v**2 / df for v, df in parts)) * variance**0.5


def koopman(own, other):
    def excess(ratio):
        test = proportion.score_test_proportions_2indep(*own, *other, value=ratio, compare="ratio", correction=False)
        return abs(test.statistic) - stats.norm.ppf(0.975)

    ratio = own[0] / own[1] / (other[0] / other[1])
    return [optimize.brentq(excess, ratio, end, xtol=1e-12) for end in (ratio / 3, ratio * 3)]


def audit(table):
    measures = {
        "selection": (fair.selection_rate, lambda t: t.flag),
        "accuracy": (sk.accuracy_score, lambda t: t.flag == t.truth),
        "false-positive": (fair.false_positive_rate, lambda t: t.flag[t.truth == 0]),
        "false-negative": (fair.false_negative_rate, lambda t: 1 - t.flag[t.truth == 1]),
        "precision": (sk.precision_score, lambda t: t.truth[t.flag == 1]),
    }
    groups = dict(list(table.groupby("group")))
    out = {"rates": [], "gaps": [], "ratios": []}

    def by_group(metric, truth, prediction):
        return fair.MetricFrame(metrics=metric, y_true=truth, y_pred=prediction, sensitive_features=table.group).by_group

    for metric, hits in measures.values():
        rates = by_group(metric, table.truth, table.flag)
        counts = {name: (int(hits(rows).sum()), len(hits(rows))) for name, rows in groups.items()}
        other = counts["m & young"]
        for name, own in counts.items():
            out["rates"].append([rates[name], *proportion.proportion_confint(*own, method="wilson")])
            if name != "m & young":
                newcombe = proportion.confint_proportions_2indep(*own, *other, method="newcomb")
                out["gaps"].append([rates[name] - rates["m & young"], *newcombe])
                out["ratios"].append([rates[name] / rates["m & young"], *koopman(own, other)])
    areas = by_group(sk.roc_auc_score, table.truth, table.score)
    other, other_parts = delong(groups["m & young"])
    for name, rows in groups.items():
        auc, parts = delong(rows)
        ends = np.array([-1, 1])
        out["rates"].append([areas[name], *special.expit(special.logit(auc) + ends * reach(parts) / auc / (1 - auc))])
        if name != "m & young":
            out["gaps"].append([auc - other, *(auc - other + ends * reach(parts + other_parts))])
            logs = [(v / auc**2, df) for v, df in parts] + [(v / other**2, df) for v, df in other_parts]
            out["ratios"].append([auc / other, *(auc / other * np.exp(ends * reach(logs)))])
    out["parityRatio"] = fair.demographic_parity_ratio(table.truth, table.flag, sensitive_features=table.group)
    out["classAccuracy"] = list(by_group(sk.accuracy_score, table.kind, table.guess))
    return out


results = {"fair": audit(simulate(20240229, 0)), "biased": audit(simulate(19700101, 0.25))}
print(json.dumps(json.loads(json.dumps(results), parse_float=lambda text: float(f"{float(text):.10g}"))))
