"""Chi-square tests with Yates' correction on many 2 x 2 tables at once, and Fisher's test where counts are small."""
import numpy as np
from scipy import stats


def test_counts(counts, reference_counts, size, reference_size):
    a, c = counts.astype(float), reference_counts.astype(float)
    total, given = size + reference_size, a + c
    gap = np.maximum(0, np.abs(a * reference_size - c * size) - total / 2)
    chi_square = total * gap**2 / (given * (total - given) * size * reference_size)
    p = stats.chi2.sf(chi_square, 1)
    least_expected = np.minimum(given, total - given) * min(size, reference_size) / total
    for at in np.flatnonzero(least_expected < 5):
        p[at] = stats.fisher_exact([[a[at], size - a[at]], [c[at], reference_size - c[at]]]).pvalue
    return {"chiSquare": chi_square, "p": p, "q": stats.false_discovery_control(p)}
