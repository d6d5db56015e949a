/* Running jobs' rates from `sstat`, for sites without job_stats. Asking about a job sends two
 * requests to slurmctld and one to each of its nodes, so the caller bounds how many are asked. */
#pragma once

#include "common/idmap.h"
#include "readers/slurm/squeue.h"

/* What sstat cannot see, for people. */
#define SSTAT_LIMITS                                                                             \
    "sstat counts pipes, cached reads and local disks too, and cannot see metadata operations, " \
    "mmap, the file system or what has no job"
#define SSTAT_MAX_STEPS 16 /* of one job that are told apart; further ones are added up */

struct sstat_step {
    uint64_t name_hash;
    double read_bytes, write_bytes;
};

/* Times are epoch seconds. */
struct sstat_job {
    uint32_t id, nodes;
    double start_s;
    double asked_s; /* these two are 0 before the first time */
    double read_s;
    double interval_s; /* between its last two readings; for the first, since its start */
    double read_bytes_per_s, write_bytes_per_s; /* in that interval */
    bool running, chosen;
    struct sstat_step steps[SSTAT_MAX_STEPS], next_steps[SSTAT_MAX_STEPS];
    size_t step_count, next_count;
};

/* `jobs` maps ids to struct sstat_job. This keeps it to those that run in `queue`, and chooses
 * `most` of them: half among those never asked about, the rest by the longest time since. */
int sstat_choose(struct idmap *jobs, const struct queue *queue, size_t most, double now_s,
                 struct error *err);

/* Asks about the chosen jobs. Fails if sstat knows nothing of any. `stop_fd` is subprocess.h's. */
int sstat_read(struct idmap *jobs, const int *stop_fd, struct error *err);

/* Takes sstat's output, which it cuts up. Returns how many chosen jobs it had counters of. */
size_t sstat_take(struct idmap *jobs, char *text, double now_s);
