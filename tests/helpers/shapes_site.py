"""Writes jobs.txt, traffic.csv, md_stats.txt and truth.json of a site whose heavy applications are
no metronomes. Runs of one application differ in rate, an OST drops what exceeds its capacity, and
there are heavy jobs that ran once, transfers from outside the cluster and a daily rhythm in both
traffic and light jobs. Some light jobs always run inside a heavy one.

usage: shapes_site.py SEED STEP_S DAYS OSTS HEAVY LIGHT
"""

import json
import sys

import numpy as np

EPOCH_S = 1767571200
DAY_S = 86400
CAPACITY = 500e6
SHAPES = ["growing", "ragged", "irregular", "long", "final", "initial", "training", "endless"]

seed, step_s, days, osts, heavy_count, light_count = map(int, sys.argv[1:])
rng = np.random.default_rng(seed)
length_s = days * DAY_S
cells = length_s // step_s
traffic = np.zeros((2, cells, osts))  # bytes read and written
operations = np.zeros(cells)
jobs = []
truth: list[dict] = []


def spread(values, start_s, end_s, per_s):
    first, end = int(start_s // step_s), min(cells, int(end_s // step_s) + 1)
    edges = np.clip(np.arange(first, end + 1) * step_s, start_s, end_s)
    values[first:end] += np.multiply.outer(np.diff(edges), per_s)


def new_app(kind, **traits):
    number = len(truth)
    name = kind + "".join(chr(97 + number // 26**place % 26) for place in range(3))
    truth.append({"user": f"u{number % 40}", "name": name, "nodes": 8, "kind": kind, **traits})
    return truth[-1]


def log_job(app, start_s, end_s):
    jobs.append((int(start_s), int(end_s), app["user"], app["name"]))


def bursts(app, run_s):
    """Each as its start and length. The rate during a burst is the mean over `duty`."""
    shape, period_s, duty = app["habit"], app["period"], app["duty"]
    if shape == "final":
        return [(run_s * (1 - duty), run_s * duty)]
    if shape == "initial":
        return [(20, run_s * duty)]
    count = max(1, round(run_s / period_s))
    period_s = run_s / count
    if shape == "irregular":
        return [(at * (run_s - period_s * duty), period_s * duty) for at in rng.random(count)]
    sizes = np.linspace(0.3, 1.7, count) if shape == "growing" else np.ones(count)
    if shape == "training":
        sizes = rng.uniform(0.3, 1.7, count)
    return [
        ((i + 1 - duty * size) * period_s, period_s * duty * size) for i, size in enumerate(sizes)
    ]


def run_heavy(app, start_s, run_s):
    rate = app["mean_bytes_per_s"] / app["duty"] / app["footprint"] * rng.lognormal(-0.01, 0.15)
    values = traffic[0 if app["habit"] in ("initial", "training") else 1]
    log_job(app, start_s, start_s + run_s)
    for at_s, burst_s in bursts(app, run_s):
        chosen = rng.choice(osts, app["footprint"], replace=False)
        for part in np.array_split(chosen, 4 if app["habit"] == "ragged" else 1):
            late_s = rng.uniform(-burst_s, 0) if app["habit"] == "ragged" else 0
            rates = np.bincount(part, minlength=osts) * rate
            spread(values, start_s + at_s + late_s, start_s + at_s + late_s + burst_s, rates)


def draw_heavy(kind, shape):
    footprint = 4 if shape == "endless" else int(min(osts, rng.choice([8, 16, 32])))
    duty = rng.uniform(0.35, 0.45) if shape == "long" else rng.uniform(0.1, 0.2)
    mean = footprint * rng.uniform(180e6, 330e6) * duty
    traits = {"period": rng.uniform(200, 700), "duty": duty, "footprint": footprint}
    return new_app(kind, habit=shape, mean_bytes_per_s=mean, **traits)


def some_runs(count, usual_s):
    """Starts and lengths that do not overlap."""
    slot_s = length_s / count
    lengths_s = np.minimum(usual_s * rng.uniform(0.7, 1.3, count), 0.8 * slot_s)
    starts_s = slot_s * np.arange(count) + rng.uniform(60, slot_s - lengths_s - 60)
    return list(zip(starts_s, lengths_s, strict=True))


def endless_runs(usual_s):
    """Each job starts before the last has ended."""
    runs, at_s = [], 60.0
    while at_s + 2 * usual_s < length_s:
        runs.append((at_s, usual_s * rng.uniform(0.7, 1.3)))
        at_s += runs[-1][1] * rng.uniform(0.15, 0.95)
    return runs


for index in range(heavy_count):
    app = draw_heavy("heavy", SHAPES[index % len(SHAPES)])
    usual_s = rng.uniform(2000, 8000)
    is_endless = app["habit"] == "endless"
    runs = endless_runs(2 * usual_s) if is_endless else some_runs(rng.integers(8, 17), usual_s)
    shadow = new_app("shadow") if index % 3 == 0 and not is_endless else None
    for start_s, run_s in runs:
        run_heavy(app, start_s, run_s)
        if shadow:
            log_job(shadow, *(start_s + run_s * rng.uniform([0.05, 0.6], [0.4, 0.95])))
for _ in range(heavy_count):
    run_heavy(draw_heavy("one-off", rng.choice(SHAPES)), *some_runs(1, rng.uniform(1000, 8000))[0])
for _ in range(max(1, heavy_count // 4)):
    app = new_app("metadata", metadata_ops_per_s=rng.uniform(3000, 30000))
    for start_s, run_s in some_runs(rng.integers(8, 17), rng.uniform(600, 4000)):
        log_job(app, start_s, start_s + run_s)
        spread(
            operations, start_s, start_s + run_s, app["metadata_ops_per_s"] * rng.normal(1, 0.15)
        )
for index in range(light_count):
    app, usual_s = new_app("light"), 120 * 100 ** rng.random()
    runs = some_runs(rng.integers(3, 30), usual_s)
    if index % 10 == 0:  # started each day at the busiest time
        runs = [(day * DAY_S + 50400 + rng.uniform(-3600, 3600), usual_s) for day in range(days)]
    for start_s, run_s in runs:
        log_job(app, start_s, start_s + run_s)
for start_s, run_s in some_runs(2 * days, 3600):
    rates = np.bincount(rng.choice(osts, 4), minlength=osts) * rng.uniform(50e6, 200e6)
    spread(traffic[rng.integers(2)], start_s, start_s + run_s, rates)

rhythm = 1 + 0.8 * np.cos(2 * np.pi * (np.arange(cells) * step_s - 50400) / DAY_S)
traffic += rng.exponential(3e6 * step_s, traffic.shape) * rhythm[:, None]
traffic /= np.maximum(1, traffic.sum(axis=0) / (CAPACITY * step_s))
operations += rng.exponential(2000 * step_s, cells) * rhythm

with open("truth.json", "w") as out:
    json.dump(truth, out)
with open("jobs.txt", "w") as out:
    print("JobIDRaw|User|NNodes|Start|End|State|JobName", file=out)
    for number, (start_s, end_s, user, name) in enumerate(sorted(jobs), 1):
        print(f"{number}|{user}|8|{EPOCH_S + start_s}|{EPOCH_S + end_s}|COMPLETED|{name}", file=out)
times_s = range(EPOCH_S + step_s, EPOCH_S + length_s + 1, step_s)
with open("traffic.csv", "w") as out:
    print("time,target,read_bytes,write_bytes", file=out)
    targets = [f"scratch-OST{ost:04x}" for ost in range(osts)]
    for time_s, read, written in zip(
        times_s, *np.cumsum(traffic, axis=1).astype(np.int64).tolist(), strict=True
    ):
        out.write(
            "".join(
                f"{time_s},{t},{r},{w}\n" for t, r, w in zip(targets, read, written, strict=True)
            )
        )
with open("md_stats.txt", "w") as out:
    for time_s, count in zip(times_s, np.cumsum(operations).astype(np.int64).tolist(), strict=True):
        out.write(f"mdt.scratch-MDT0000.md_stats=\nsnapshot_time {time_s}.0 secs.nsecs\n")
        out.write(f"open {count} samples [reqs]\n")
