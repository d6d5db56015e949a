/* A probe. */
#include "analysis/probe/probe.h"

#include <unistd.h>

#include "analysis/probe/barrier.h"
#include "analysis/probe/burst.h"
#include "common/array.h"
#include "common/clock.h"

#define LATE_TASK_S 120

struct probe_state {
    const struct probe_plan *plan;
    struct probe_result *result;
    struct barrier barrier;
    double deadline_s;
    double written_bytes;
};

/* The tasks stop together, before a write that any of them has no time or budget for. */
static int agree_to_go_on(struct probe_state *probe, double bytes, struct error *err)
{
    const struct probe_plan *plan = probe->plan;
    bool stop = *plan->interrupted || clock_steady_s() > probe->deadline_s ||
                probe->written_bytes + bytes > plan->max_bytes;

    probe->written_bytes += bytes;
    if (barrier_wait(&probe->barrier, (struct barrier_message){.stop = stop}, err) < 0)
        return -1;
    for (uint32_t i = 0; i < probe->barrier.size; i++)
        probe->result->cut_short |= probe->barrier.messages[i].stop != 0;
    return 0;
}

static int gather(struct probe_state *probe, struct probe_sample sample, struct error *err)
{
    struct probe_result *result = probe->result;
    const struct probe_targets *targets = &probe->plan->targets;
    struct barrier *barrier = &probe->barrier;

    if (barrier_wait(barrier, (struct barrier_message){sample.time_s, sample.seconds, 0}, err) < 0)
        return -1;
    if (barrier->rank != 0)
        return 0;
    if (ARRAY_RESERVE(result->samples, result->capacity, result->count + barrier->size) < 0)
        return error_no_memory(err);
    for (sample.task = 0; sample.task < barrier->size; sample.task++) {
        sample.target =
            barrier->size > 1 ? targets->items[sample.task % targets->count].target : sample.target;
        sample.time_s = barrier->messages[sample.task].time_s;
        sample.seconds = barrier->messages[sample.task].seconds;
        result->samples[result->count++] = sample;
    }
    return 0;
}

/* The barrier that gathers the writes also starts the reads together. */
static int write_and_read(struct probe_state *probe, const struct probe_target *where,
                          struct probe_sample sample, const int *files, struct error *err)
{
    if (agree_to_go_on(probe, (double)sample.bytes * sample.concurrency * probe->barrier.size,
                       err) < 0)
        return -1;
    for (int read = 0; read <= 1 && !probe->result->cut_short; read++) {
        sample.read = read;
        if (burst_run(&sample, files, err) < 0)
            return error_prefix(err, "%s", where->folder);
        if (gather(probe, sample, err) < 0)
            return -1;
    }
    return 0;
}

static int measure(struct probe_state *probe, const struct probe_target *where,
                   struct probe_sample sample, struct error *err)
{
    size_t wanted = sample.shared ? 1 : sample.concurrency, opened = 0;
    int files[BURST_MAX_CONCURRENCY];
    int status = -1;

    if (probe->result->cut_short)
        return 0;
    while (opened < wanted && (files[opened] = probe_target_open_file(
                                   where, (double)sample.bytes * sample.concurrency, err)) >= 0)
        opened++;
    if (opened == wanted)
        status = write_and_read(probe, where, sample, files, err);
    while (opened > 0)
        close(files[--opened]);
    return status;
}

/* Each kind of burst visits all targets before the next, so that a probe that is cut short has
 * left none out, and an OST and its peers are timed close together. */
static int measure_targets(struct probe_state *probe, struct probe_sample sample, struct error *err)
{
    const struct probe_targets *targets = &probe->plan->targets;
    size_t own = probe->barrier.size > 1 ? 1 : targets->count;

    for (size_t i = 0; i < own; i++) {
        const struct probe_target *where =
            &targets->items[(probe->barrier.rank + i) % targets->count];

        sample.target = where->target;
        if (measure(probe, where, sample, err) < 0)
            return -1;
    }
    return 0;
}

static int try_each_kind(struct probe_state *probe, struct error *err)
{
    const struct probe_plan *plan = probe->plan;

    for (size_t i = 0; i < plan->size_count * plan->concurrency_count; i++) {
        struct probe_sample sample = {
            .bytes = (uint64_t)plan->sizes[i / plan->concurrency_count],
            .concurrency = (uint32_t)plan->concurrencies[i % plan->concurrency_count]};

        /* With one writer the layouts are the same. */
        if ((plan->separate || sample.concurrency == 1) && measure_targets(probe, sample, err) < 0)
            return -1;
        sample.shared = true;
        if (plan->shared && sample.concurrency > 1 && measure_targets(probe, sample, err) < 0)
            return -1;
    }
    return 0;
}

int probe_run(const struct probe_plan *plan, struct probe_result *result, struct error *err)
{
    struct probe_state probe = {plan, result, .deadline_s = clock_steady_s() + plan->max_s};
    const struct probe_targets *targets = &plan->targets;
    int status = barrier_open(&probe.barrier, targets->items[0].folder, plan->max_s + LATE_TASK_S,
                              plan->interrupted, err);

    *result = (struct probe_result){.rank = probe.barrier.rank, .tasks = probe.barrier.size};
    /* Before anything can fail, so that the others hear of it. */
    if (status == 0)
        status = barrier_wait(&probe.barrier, (struct barrier_message){0}, err);
    for (uint64_t i = 0; status == 0 && !result->cut_short && i < plan->repeats; i++)
        status = try_each_kind(&probe, err);
    barrier_close(&probe.barrier);
    return status;
}
