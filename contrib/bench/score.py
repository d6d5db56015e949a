#!/usr/bin/python3
"""Compares mined applications with the truth about their site.

usage: iogate apps --json | score.py TRUTH.json

Prints one JSON object: how many heavy applications there are, how many were validated, how many
others were validated wrongly, and the median relative error of each figure.
"""

import json
import statistics
import sys
from typing import Any

HEAVY = {"heavy", "reader", "loader", "streamer", "alternator"}
FIGURES = ("period_s", "burst_bytes", "footprint", "mean_bytes_per_s")

App = dict[str, Any]


def key(app: App) -> tuple[str, str, int]:
    return app["user"], app["name"], app["nodes"]


def score(truth: list[App], apps: list[App]) -> dict[str, float]:
    validated = {key(app): app for app in apps if app["status"] == "validated"}
    heavy = [app for app in truth if app["kind"] in HEAVY]
    found = [(app, validated[key(app)]) for app in heavy if key(app) in validated]
    rightful = {key(app) for app in truth if app["kind"] in HEAVY | {"iosi", "metadata"}}
    result: dict[str, float] = {
        "heavy": len(heavy),
        "found": len(found),
        "innocent": len(validated.keys() - rightful),
    }
    for figure in FIGURES:
        # A figure that was not given counts as wholly wrong.
        errors = [
            abs((mined[figure] or 0) / true[figure] - 1)
            for true, mined in found
            if true.get(figure)
        ]
        result[figure] = statistics.median(errors) if errors else 1
    return result


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        print(json.dumps(score(json.load(file), json.load(sys.stdin))))
