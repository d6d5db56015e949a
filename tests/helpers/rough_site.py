"""Writes jobs.txt and traffic.csv of a site whose applications are less tidy than those of
`iogate generate`, one trait to an application. Unless its trait says otherwise, each writes 48 GB
to 8 of 24 OSTs in 30 s, every 300 s. No OST is ever idle.

usage: rough_site.py SEED STEP_S
"""

import sys

import numpy as np

EPOCH_S = 1767571200
OSTS = 24
RUNS = 8
SLOT_S = 4500
rng = np.random.default_rng(int(sys.argv[1]))
step_s = int(sys.argv[2])
jobs: list[str] = []


def job(name, start, end):
    jobs.append(f"{len(jobs) + 1}|ann|8|{EPOCH_S + start}|{EPOCH_S + end}|COMPLETED|{name}")


def anywhere():
    return np.bincount(rng.choice(OSTS, 8, replace=False), minlength=OSTS)


def in_pool():
    return np.bincount(16 + rng.choice(8, 4, replace=False), minlength=OSTS)


def file_per_process():
    return np.bincount(rng.integers(OSTS, size=512), minlength=OSTS) / 32


def train(start, end, place=anywhere, rate=200e6, period=300, length=30, jitter=0.01, noise=0.1):
    time = start + period - length
    while time + length <= end:
        weights = place() * rate
        shake = np.maximum(0, rng.normal(1, noise, (length, OSTS)))
        writes[int(time) : int(time) + length] += weights * shake
        time += period * rng.normal(1, jitter)


def plain(name, **traits):
    def run(start, end):
        job(name, start, end)
        train(start, end, **traits)

    return run


def host(start, end):
    plain("host", rate=130e6)(start, end)
    job("inside", start + 700, end - 600)
    job("same-start", start, end - 900)
    job("same-end", start + 800, end)
    job("around", start - 600, end + 600)


def twins(start, end):
    plain("twin-a", rate=90e6)(start, end)
    job("twin-b", start, end)


def array(name, rate, gap_s):
    def run(start, end):
        for task in range(3):
            plain(name, rate=rate, jitter=0, place=lambda: np.arange(OSTS) < 8)(
                start + task * gap_s, end + task * gap_s
            )

    return run


def slow_start(start, end):
    job("slow-start", start, end)
    train(start + int(rng.integers(100, 400)), end, rate=330e6)


def irregular(start, end):
    job("irregular", start, end)
    for time in np.cumsum(rng.uniform(40, 220, 100)).astype(int) + start:
        if time + 20 < end:
            writes[time : time + 20] += anywhere() * 60e6


def tailing(start, end):
    job("tailing", start, end)
    for time in range(start + 240, end - 60, 300):
        writes[time : time + 60] += np.outer(np.exp(-np.arange(60) / 15), anywhere() * 280e6)


def ragged(start, end):
    job("ragged", start, end)
    for time in range(start + 260, end - 40, 300):
        for ost in range(16):
            begin = time + int(rng.integers(12))
            writes[begin : begin + 30, ost] += 70e6


def false_starts(start, end):
    for ahead_s in (500, 400, 300):
        job("false-starts", start - ahead_s, start - ahead_s + 20)
    plain("false-starts", rate=420e6)(start, end)


def mover(start, end):
    """A stream from outside the cluster, and a short job that the same clock starts."""
    writes[start + 20 : end, 8:16] += 150e6
    job("same-clock", start, start + 600)


APPS = [
    tailing,
    ragged,
    false_starts,
    mover,
    host,
    twins,
    slow_start,
    irregular,
    array("in-step", 110e6, 0),
    array("staggered", 160e6, 70),
    plain("pooled", place=in_pool),
    plain("uneven", place=file_per_process),
    plain("noisy", rate=260e6, noise=0.6),
    plain("jittery", jitter=0.06),
]
duration_s = (len(APPS) * RUNS + 1) * SLOT_S
writes = rng.exponential(4e6, (duration_s, OSTS))

for slot, app in enumerate(rng.permutation(len(APPS) * RUNS) % len(APPS)):
    begin = slot * SLOT_S + int(rng.integers(700, 1000))
    APPS[app](begin, begin + int(rng.integers(8, 11)) * 300 + 20)

# A backup outside the cluster keeps its period for ever, beside jobs that run back to back.
train(0, duration_s, place=lambda: np.arange(OSTS) == 0, period=600, jitter=0)
for begin in range(0, duration_s - 7000, 7000):
    job("always", begin, begin + 6990)

with open("jobs.txt", "w") as out:
    print("JobIDRaw|User|NNodes|Start|End|State|JobName", *jobs, sep="\n", file=out)
with open("traffic.csv", "w") as out:
    print("time,target,read_bytes,write_bytes", file=out)
    for row, totals in enumerate(np.cumsum(writes, axis=0)[::step_s].astype(np.int64).tolist()):
        time_s = EPOCH_S + row * step_s
        out.writelines(f"{time_s},scratch-OST{i:04x},0,{n}\n" for i, n in enumerate(totals))
