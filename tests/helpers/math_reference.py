"""Compares the miner's mathematics with PyWavelets and scikit-learn. Arguments: MATHTOOL CHECK."""

import subprocess
import sys

import numpy as np
import pywt  # type: ignore
from sklearn.cluster import OPTICS  # type: ignore
from sklearn.neighbors import LocalOutlierFactor  # type: ignore

RANDOM = np.random.default_rng(1)


def tool(what, *numbers):
    text = " ".join(repr(float(number)) for number in numbers)
    output = subprocess.check_output([sys.argv[1], what], input=text, text=True)
    return np.loadtxt(output.splitlines(), ndmin=1)


def approximation(signal, wavelet, level):
    coarse, *details = pywt.wavedec(signal, wavelet, mode="zero", level=level)
    parts = [coarse] + [np.zeros_like(detail) for detail in details]
    return pywt.waverec(parts, wavelet, mode="zero")[: len(signal)]


def taps():
    ours = tool("taps")
    # PyWavelets' table is a coarser approximation: its own filter is orthogonal only to 2e-3.
    np.testing.assert_allclose(ours, pywt.Wavelet("dmey").dec_lo[1:], atol=1e-3)
    even_lags = np.correlate(ours, ours, "full")[len(ours) - 1 :: 2]
    np.testing.assert_allclose(even_lags, np.eye(len(even_lags))[0], atol=1e-5)


def wavelet():
    bank = pywt.orthogonal_filter_bank(np.append(tool("taps"), 0))
    same_taps = pywt.Wavelet("ours", filter_bank=bank)
    for level in (1, 2, 3):
        for length in (600, 601, 1023):
            signal = RANDOM.random(length) + 5 * (np.arange(length) % 70 < 9)
            ours = tool("approximate", level, *signal)
            np.testing.assert_allclose(ours, approximation(signal, same_taps, level), atol=1e-3)
            np.testing.assert_allclose(ours, approximation(signal, "dmey", level), atol=0.1)


def optics():
    for min_points, max_radius, radius in ((3, 0.3, 0.1), (5, 0.5, 0.2), (12, 10, 0.15)):
        blobs = [RANDOM.normal(RANDOM.random(2) * 4, size, (60, 2)) for size in (0.03, 0.1, 0.2)]
        points = RANDOM.permutation(np.vstack([*blobs, RANDOM.random((80, 2)) * 4]))
        ours = tool("optics", min_points, max_radius, radius, *points.flat)
        theirs = OPTICS(
            min_samples=min_points, max_eps=max_radius, cluster_method="dbscan", eps=radius
        ).fit(points)
        order = theirs.ordering_
        assert theirs.labels_.max() >= 1
        np.testing.assert_array_equal(ours[:, 0], order)
        np.testing.assert_allclose(ours[:, 1], theirs.reachability_[order])
        np.testing.assert_allclose(ours[:, 2], theirs.core_distances_[order])
        np.testing.assert_array_equal(ours[:, 3], theirs.labels_[order])


def lof():
    for count, neighbours in ((3, 2), (10, 5), (32, 16), (200, 7)):
        points = RANDOM.standard_cauchy((count, 2))
        theirs = LocalOutlierFactor(n_neighbors=neighbours).fit(points).negative_outlier_factor_
        np.testing.assert_allclose(tool("lof", neighbours, *points.flat), -theirs)


def dtw():
    for length, reach in ((1, 1), (40, 0), (40, 3), (60, 60)):
        a, b = RANDOM.random((2, length))
        best: dict[tuple[int, int], tuple[float, list[tuple[int, int]]]] = {(-1, -1): (0, [])}
        for i in range(length):
            for j in range(max(0, i - reach), min(length, i + reach + 1)):
                before = ((i - 1, j - 1), (i - 1, j), (i, j - 1))
                cost, path = min(best[pair] for pair in before if pair in best)
                best[i, j] = (cost + abs(a[i] - b[j]), [*path, (i, j)])
        cost, path = best[length - 1, length - 1]
        warped = [np.mean([b[j] for i, j in path if i == at]) for at in range(length)]
        np.testing.assert_allclose(tool("dtw", reach, *a, *b), [cost, *warped])


{"taps": taps, "wavelet": wavelet, "optics": optics, "lof": lof, "dtw": dtw}[sys.argv[2]]()
