"""Writes a busy simulated site with job_stats: jobstats_site.py SEED STEP_S FOLDER.

Applications of random shapes overlap on 16 OSTs for two days, and share an OST in proportion to
their demand. Entries expire after ten idle minutes. The folder gets jobs.txt, lctl.txt and
truth.json.
"""

import json
import random
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TextIO

EPOCH = 1767571200
LENGTH_S = 2 * 86400
OSTS = 16
CAPACITY = 500e6
EXPIRY_S = 600
HEAVY = 20
LIGHT = 20
RUNS = 7


@dataclass
class App:
    """The truth about an application, without contention. A light one only writes a log."""

    name: str
    heavy: bool
    period_s: float
    burst_bytes: float
    burst_bytes_per_s: float
    footprint: int


@dataclass
class Job:
    """One run, and how far its current burst has come."""

    number: int
    app: App
    start_s: int
    end_s: int
    burst_s: float = 0
    left: dict[int, float] = field(default_factory=dict)


def draw_app(rng: random.Random, number: int) -> App:
    """Draws a periodic writer, or past the first HEAVY a light application."""
    if number >= HEAVY:
        return App(f"light{number}", False, 60, 1e6, 1e6, 1)
    period_s = 150 * 6 ** rng.random()
    footprint = rng.choice([2, 4, 8, 16])
    rate = footprint * rng.uniform(150e6, 400e6)
    volume = rate * period_s * rng.uniform(0.05, 0.2)
    return App(f"heavy{number}", True, period_s, volume, rate, footprint)


def draw_jobs(rng: random.Random, apps: list[App]) -> list[Job]:
    """Spreads each application's runs over the two days, none overlapping another of its own."""
    jobs: list[Job] = []
    slot_s = LENGTH_S // RUNS
    for app in apps:
        for run in range(RUNS):
            length_s = rng.randint(4500, 9000)
            start_s = run * slot_s + rng.randint(100, slot_s - length_s - 100)
            jobs.append(Job(len(jobs) + 1, app, start_s, start_s + length_s))
    return jobs


def advance(rng: random.Random, jobs: list[Job], now_s: int) -> list[tuple[int, int, float]]:
    """Runs one second. Returns the OST, the job and the bytes of each write."""
    wanted: list[tuple[int, Job, float]] = []
    demand = [0.0] * OSTS
    for job in jobs:
        app = job.app
        if not job.left and not job.burst_s:
            compute_s = app.period_s - app.burst_bytes / app.burst_bytes_per_s
            job.burst_s = now_s + compute_s * rng.gauss(1, 0.015)
        if job.burst_s and now_s >= job.burst_s:
            osts = rng.sample(range(OSTS), app.footprint)
            job.left = dict.fromkeys(osts, app.burst_bytes / app.footprint)
            job.burst_s = 0
        for ost, left in job.left.items():
            wanted.append((ost, job, min(left, app.burst_bytes_per_s / app.footprint)))
            demand[ost] += wanted[-1][2]
    writes = []
    for ost, job, asked in wanted:
        moved = asked * min(1, CAPACITY / demand[ost])
        job.left[ost] -= moved
        if job.left[ost] < 1:
            del job.left[ost]
        writes.append((ost, job.number, moved))
    return writes


def simulate(rng: random.Random, jobs: list[Job], step_s: int, out: TextIO) -> None:
    """Prints what lctl would. The OSTs are read at four different moments of each step."""
    totals = [0.0] * OSTS
    entries: list[dict[int, tuple[float, int]]] = [{} for _ in range(OSTS)]
    running: list[Job] = []
    waiting = sorted(jobs, key=lambda job: -job.start_s)
    for now_s in range(LENGTH_S):
        for ost in range(OSTS):
            if (now_s - ost // 4) % step_s:
                continue
            entries[ost] = {n: e for n, e in entries[ost].items() if now_s - e[1] < EXPIRY_S}
            name = f"obdfilter.scratch-OST{ost:04x}"
            out.write(
                f"{name}.stats=\nsnapshot_time {EPOCH + now_s}.0 secs.nsecs\n"
                f"write_bytes 1 samples [bytes] 1 1 {totals[ost]:.0f}\n"
                f"{name}.job_stats=\njob_stats:\n"
            )
            out.writelines(
                f"- job_id: {number}\n  snapshot_time: {EPOCH + active_s}\n"
                f"  write_bytes: {{ samples: {written / 1e6:.0f}, unit: bytes, min: 1,"
                f" max: 1000000, sum: {written:.0f} }}\n"
                for number, (written, active_s) in entries[ost].items()
            )
        while waiting and waiting[-1].start_s <= now_s:
            running.append(waiting.pop())
        running = [job for job in running if job.end_s > now_s]
        for ost, number, moved in advance(rng, running, now_s):
            totals[ost] += moved
            entries[ost][number] = (entries[ost].get(number, (0, 0))[0] + moved, now_s + 1)


def main() -> None:
    """Draws the site and writes its three files."""
    rng = random.Random(int(sys.argv[1]))
    folder = Path(sys.argv[3])
    apps = [draw_app(rng, number) for number in range(HEAVY + LIGHT)]
    jobs = draw_jobs(rng, apps)
    folder.mkdir()
    (folder / "truth.json").write_text(json.dumps({app.name: asdict(app) for app in apps}))
    (folder / "jobs.txt").write_text(
        "JobIDRaw|User|NNodes|Start|End|State|JobName\n"
        + "".join(
            f"{job.number}|ann|8|{EPOCH + job.start_s}|{EPOCH + job.end_s}|COMPLETED|"
            f"{job.app.name}\n"
            for job in jobs
        )
    )
    with (folder / "lctl.txt").open("w") as out:
        simulate(rng, jobs, int(sys.argv[2]), out)


if __name__ == "__main__":
    main()
