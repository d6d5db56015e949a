/* Runs sstat, and takes the differences between its readings of each step. */
#include "readers/slurm/sstat.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "common/hash.h"
#include "common/subprocess.h"
#include "readers/slurm/tres.h"

#define TIMEOUT_S 30
#define LEAST_RUNNING_S 2 /* a start is known to the second, and its steps come later */

static int follow_queue(struct idmap *jobs, const struct queue *queue, double now_s)
{
    for (size_t i = 0; i < jobs->count; i++)
        ((struct sstat_job *)jobs->entries[i].object)->running = false;
    for (const struct queued_job *from = queue->jobs; from < queue->jobs + queue->count; from++) {
        struct sstat_job *job;

        if (from->state != QUEUED_RUNNING || now_s - from->start_s < LEAST_RUNNING_S)
            continue;
        if (!(job = idmap_obtain(jobs, from->id, sizeof *job)))
            return -1;
        if (job->start_s != from->start_s || job->id == 0) /* new, or requeued */
            *job = (struct sstat_job){from->id, from->nodes, .start_s = from->start_s};
        job->running = true;
        job->chosen = false;
    }
    for (size_t i = jobs->count; i-- > 0;)
        if (!((struct sstat_job *)jobs->entries[i].object)->running)
            idmap_remove(jobs, jobs->entries[i].id);
    return 0;
}

/* Among equals the widest come first, then the newest: the gate is waiting to learn from those. */
static int longest_unasked_first(const void *left, const void *right)
{
    const struct sstat_job *a = ((const struct idmap_entry *)left)->object;
    const struct sstat_job *b = ((const struct idmap_entry *)right)->object;

    if (a->asked_s != b->asked_s)
        return a->asked_s < b->asked_s ? -1 : 1;
    if (a->nodes != b->nodes)
        return a->nodes > b->nodes ? -1 : 1;
    return (a->id < b->id) - (a->id > b->id);
}

int sstat_choose(struct idmap *jobs, const struct queue *queue, size_t most, double now_s,
                 struct error *err)
{
    struct idmap_entry *order;
    size_t unasked = 0, again;

    if (follow_queue(jobs, queue, now_s) < 0 || !(order = calloc(jobs->count + 1, sizeof *order)))
        return error_no_memory(err);
    for (size_t i = 0; i < jobs->count; i++) {
        order[i] = jobs->entries[i];
        unasked += ((struct sstat_job *)order[i].object)->asked_s == 0;
    }
    qsort(order, jobs->count, sizeof *order, longest_unasked_first);
    again = unasked > most - most / 2 ? most / 2 : most - unasked;
    again = again < jobs->count - unasked ? again : jobs->count - unasked;
    for (size_t i = 0; i < jobs->count; i++)
        ((struct sstat_job *)order[i].object)->chosen =
            i < unasked ? i < most - again : i - unasked < again;
    free(order);
    return 0;
}

static struct sstat_step *find_step(struct sstat_step *steps, size_t count, uint64_t name_hash)
{
    for (size_t i = 0; i < count; i++)
        if (steps[i].name_hash == name_hash)
            return &steps[i];
    return NULL;
}

/* "12.batch|...,fs/disk=5|...,fs/disk=7". Asking about an array's own id lists all of its tasks, so
 * a step may come twice, or unasked. */
static void take_step(struct idmap *jobs, char *line)
{
    const char *name = strsep(&line, "|"), *in_text = strsep(&line, "|");
    struct sstat_job *job = idmap_find(jobs, (uint32_t)strtoul(name, NULL, 10));
    struct sstat_step step = {.name_hash = hash_text(HASH_START, name)};
    struct tres_io in, out;

    if (!job || !job->chosen || !line || !tres_parse(in_text, &in) || !tres_parse(line, &out) ||
        !tres_bytes(in, out, &step.read_bytes, &step.write_bytes) ||
        find_step(job->next_steps, job->next_count, step.name_hash))
        return;
    if (job->next_count < SSTAT_MAX_STEPS) {
        job->next_steps[job->next_count++] = step;
    } else {
        job->next_steps[SSTAT_MAX_STEPS - 1].read_bytes += step.read_bytes;
        job->next_steps[SSTAT_MAX_STEPS - 1].write_bytes += step.write_bytes;
    }
}

/* Step by step, since the job's sum falls whenever a step ends. */
static void finish_job(struct sstat_job *job, double now_s)
{
    double read_bytes = 0, write_bytes = 0;

    for (size_t i = 0; i < job->next_count; i++) {
        const struct sstat_step *step = &job->next_steps[i];
        const struct sstat_step *before = find_step(job->steps, job->step_count, step->name_hash);

        read_bytes += fmax(0, step->read_bytes - (before ? before->read_bytes : 0));
        write_bytes += fmax(0, step->write_bytes - (before ? before->write_bytes : 0));
    }
    job->interval_s = fmax(0.1, now_s - fmax(job->read_s, job->start_s));
    job->read_bytes_per_s = read_bytes / job->interval_s;
    job->write_bytes_per_s = write_bytes / job->interval_s;
    job->read_s = now_s;
    memcpy(job->steps, job->next_steps, sizeof job->steps);
    job->step_count = job->next_count;
    job->next_count = 0;
}

size_t sstat_take(struct idmap *jobs, char *text, double now_s)
{
    size_t count = 0;

    while (text)
        take_step(jobs, strsep(&text, "\n"));
    for (size_t i = 0; i < jobs->count; i++) {
        struct sstat_job *job = jobs->entries[i].object;

        if (job->chosen)
            job->asked_s = now_s;
        count += job->next_count > 0;
        if (job->next_count > 0)
            finish_job(job, now_s);
    }
    return count;
}

int sstat_read(struct idmap *jobs, const int *stop_fd, struct error *err)
{
    char *list = malloc(jobs->count * sizeof "4294967295," + 1), *end = list, *text;
    const char *const argv[] = {
        "sstat",       "--noheader", "--parsable2",
        "--noconvert", "--allsteps", "--format=JobID,TRESUsageInTot,TRESUsageOutTot",
        "--jobs",      list,         NULL};
    size_t answered;

    if (!list)
        return error_no_memory(err);
    for (size_t i = 0; i < jobs->count; i++)
        if (((struct sstat_job *)jobs->entries[i].object)->chosen)
            end += sprintf(end, "%s%" PRIu32, end > list ? "," : "", (uint32_t)jobs->entries[i].id);
    if (end == list) {
        free(list);
        return 0;
    }
    text = subprocess_collect(&(struct subprocess){argv, NULL, TIMEOUT_S, stop_fd}, err);
    free(list);
    /* Also after a failure, so that a job on a hung node is not asked about first again. */
    answered = sstat_take(jobs, text, clock_now_s());
    if (!text)
        return -1;
    free(text);
    return answered > 0 ? 0
                        : error_set(err, "sstat has no counters of the running jobs: it needs a "
                                         "JobAcctGatherType, and answers only root, SlurmUser and "
                                         "a job's owner");
}
