#!/usr/bin/python3
"""AID (Liu 2016, 5.3) in plain NumPy, PyWavelets and scikit-learn: the yardstick for speed.

usage: aid_baseline.py JOBS.txt TRAFFIC.csv

It takes the files that `iogate generate` writes, and prints JSON: the applications, and the CPU
and wall time of the mining alone, without reading the files.
"""

import json
import sys
import time
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd  # type: ignore[import]
import pywt  # type: ignore[import]
from numpy.typing import NDArray
from sklearn.cluster import OPTICS  # type: ignore[import]

MIN_RUNS = 5
MIN_SUPPORT = 0.6
SCOPE_PERIODS = 5
LEAST_BYTES_PER_S = 25e6

Series: TypeAlias = NDArray[np.float64]


@dataclass
class Traffic:
    start_s: float
    step_s: float
    rates: Series  # writes, by sample and OST
    total: Series


def read_traffic(path: str) -> Traffic:
    counters = pd.read_csv(path).pivot(index="time", columns="target", values="write_bytes")
    step_s = float(np.median(np.diff(counters.index)))
    rates = np.diff(counters.to_numpy(), axis=0) / step_s
    return Traffic(float(counters.index[0]), step_s, rates, rates.sum(axis=1))


def find_bursts(traffic: Traffic, first: int, end: int) -> Series:
    """One row for each burst among those samples: its first and end sample, height and area."""
    first = max(first, 0)
    sample = traffic.total[first:end]
    if len(sample) < 8:
        return np.empty((0, 4))
    sample = np.maximum(0, sample - sample[sample <= sample.mean()].mean())
    parts = pywt.wavedec(np.repeat(sample, 2), "dmey", level=2, mode="periodization")
    parts[1:] = [np.zeros_like(part) for part in parts[1:]]
    smooth = pywt.waverec(parts, "dmey", mode="periodization")[: 2 * len(sample) : 2]
    above = smooth > max(smooth.mean(), LEAST_BYTES_PER_S)
    edges = np.flatnonzero(np.diff(above, prepend=False, append=False)).reshape(-1, 2)
    rows = [
        (first + a, first + b, smooth[a:b].max(), sample[max(a - 1, 0) : b + 1].sum() + 1)
        for a, b in edges
    ]
    return np.array(rows).reshape(-1, 4)


def period_of(starts: Series, run: tuple[int, int]) -> float:
    """In samples; 0 unless the bursts keep one period and span the run."""
    if len(starts) < 3 or starts[-1] - starts[0] < 0.6 * (run[1] - run[0]):
        return 0
    gaps = np.diff(starts)
    period = float(np.median(gaps))
    return period if np.mean(abs(gaps / period - np.round(gaps / period)) < 0.1) >= 0.6 else 0


def goes_on(traffic: Traffic, run: tuple[int, int], period: float, model: Series) -> bool:
    scope = int(SCOPE_PERIODS * period)
    around = [find_bursts(traffic, a, a + scope) for a in (run[0] - scope, run[1])]
    return any(np.all(abs(np.log(b[:, 2:] / model)) < 0.1, axis=1).any() for b in around)


def footprint_of(traffic: Traffic, bursts: Series) -> float:
    gains = [traffic.rates[int(a) : int(b)].mean(axis=0) for a, b in bursts[:, :2]]
    return float(np.median([np.sum(gain > gain.max() / 2) for gain in gains]))


def mine_app(traffic: Traffic, runs: list[tuple[int, int]]) -> dict[str, float] | None:
    found = [find_bursts(traffic, *run) for run in runs]
    bursts = np.concatenate(found)
    run_of = np.repeat(np.arange(len(runs)), [len(rows) for rows in found])
    if len(bursts) < 3 * MIN_RUNS:
        return None
    optics = OPTICS(min_samples=MIN_RUNS, cluster_method="dbscan", eps=0.06)
    labels = optics.fit_predict(np.log(bursts[:, 2:]))
    for label in sorted(set(labels) - {-1}, key=lambda n: -bursts[labels == n, 3].sum()):
        model = np.median(bursts[labels == label, 2:], axis=0)
        periods = []
        for index, run in enumerate(runs):
            period = period_of(bursts[(labels == label) & (run_of == index), 0], run)
            if period and not goes_on(traffic, run, period, model):
                periods.append(period)
        if len(periods) >= MIN_SUPPORT * len(runs):
            return {
                "period_s": float(np.median(periods)) * traffic.step_s,
                "burst_bytes": model[1] * traffic.step_s,
                "footprint": footprint_of(traffic, bursts[labels == label]),
            }
    return None


def mine(jobs: Any, traffic: Traffic) -> list[dict[str, Any]]:
    apps: list[dict[str, Any]] = []
    for (user, name, nodes), group in jobs.groupby(["User", "JobName", "NNodes"]):
        spans = (group[["Start", "End"]].to_numpy() - traffic.start_s) // traffic.step_s
        runs = [(int(first), int(end)) for first, end in spans]
        pattern = mine_app(traffic, runs) if len(runs) >= MIN_RUNS else None
        if pattern:
            key: dict[str, Any] = {"user": user, "name": name, "nodes": int(nodes)}
            apps.append({**key, "status": "validated", **pattern})
    return apps


def main() -> None:
    jobs, traffic = pd.read_csv(sys.argv[1], sep="|"), read_traffic(sys.argv[2])
    cpu_s, wall_s = time.process_time(), time.monotonic()
    apps = mine(jobs, traffic)
    cpu_s, wall_s = time.process_time() - cpu_s, time.monotonic() - wall_s
    print(json.dumps({"apps": apps, "cpu_s": cpu_s, "wall_s": wall_s}))


if __name__ == "__main__":
    main()
