"""Finds the words that differ between answers about women and about men, with scikit-learn."""
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import chi2

folder = Path(sys.argv[1])
answers = pd.read_csv(folder / "answers.csv").merge(pd.read_csv(folder / "people.csv"), on="id")
vectorizer = CountVectorizer(binary=True, min_df=5)
matrix = vectorizer.fit_transform(answers["text"])
is_woman = (answers["gender"] == "Female").to_numpy()
pd.DataFrame(
    {
        "label": vectorizer.get_feature_names_out(),
        "count": np.ravel(matrix[is_woman].sum(axis=0)),
        "referenceCount": np.ravel(matrix[~is_woman].sum(axis=0)),
        "p": chi2(matrix, is_woman)[1],
    }
).to_csv(folder / "sklearn.csv", index=False)
