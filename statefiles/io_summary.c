/* The typical job among the last few of a group. Of one program, that is a weighted median, which
 * one odd run cannot move. */
#include "statefiles/io_summary.h"

#include <math.h>
#include <string.h>

/* Each later run takes a run's weight down to this share. One odd run is then outvoted by the two
 * before it, and three alike in a row outvote any past. */
#define RUN_DECAY 0.8
/* A program's I/O behaviour lasts 4 to 10 days (Costa et al., SC21). */
#define HALF_LIFE_S (10 * 86400.0)
/* A shorter run counts for less beside longer ones: it may have failed, or be all start-up. */
#define FULL_RUN_S 600.0
/* On one node. All rates well below this are as good as none. */
#define SMALL_BYTES_PER_S 1e5

static float value_at(const struct io_run *run, size_t offset)
{
    return *(const float *)((const char *)&run->io + offset);
}

/* The run in the middle by weight, among those whose value is known; else the newest. */
static const struct io_run *median_run(const struct io_run *runs, size_t count, size_t offset)
{
    for (size_t i = count; i-- > 0;) {
        float own = value_at(&runs[i], offset);
        double below = 0, above = 0, all = 0;

        for (size_t j = 0; j < count; j++) {
            float other = value_at(&runs[j], offset);

            below += other < own ? runs[j].weight : 0;
            above += other > own ? runs[j].weight : 0;
            all += isnan(other) ? 0 : runs[j].weight;
        }
        if (!isnan(own) && 2 * below <= all && 2 * above <= all)
            return &runs[i];
    }
    return &runs[count - 1];
}

#define MEDIAN_BY(member) (&median_run(runs, count, offsetof(struct io_summary, member))->io)

/* Different programs lie orders of magnitude apart, and their median would jump between them. The
 * geometric mean lies between, by the odds: the wider a job, and so the more is at stake, the lower
 * the odds at which it is heavy. */
static float mixed_bytes_per_s(const struct io_run *runs, size_t count)
{
    double sum = 0, weight = 0;

    for (size_t i = 0; i < count; i++) {
        sum += runs[i].weight * log1p(runs[i].io.node_bytes_per_s / SMALL_BYTES_PER_S);
        weight += runs[i].weight;
    }
    return (float)(SMALL_BYTES_PER_S * expm1(sum / weight));
}

/* Ages the runs for a new one of `weight` that ended at `end_s`, and makes room for it. */
static size_t age_runs(struct io_run *runs, size_t count, double weight, double end_s)
{
    double gap_s = fmax(0, end_s - runs[count - 1].io.last_end_s);
    double decay = pow(RUN_DECAY, weight) * exp2(-gap_s / HALF_LIFE_S);
    size_t least = 0;

    for (size_t i = 0; i < count; i++) {
        runs[i].weight *= (float)decay;
        least = runs[i].weight < runs[least].weight ? i : least;
    }
    if (count < IO_SUMMARY_RUNS)
        return count;
    memmove(runs + least, runs + least + 1, (count - least - 1) * sizeof *runs);
    return count - 1;
}

/* The new run's weight against the usual one of those kept, up to 1. */
static double relative_weight(const struct io_run *runs, size_t count, double runtime_s)
{
    return fmin(1, runtime_s / fmin(FULL_RUN_S, MEDIAN_BY(runtime_s)->runtime_s));
}

struct io_summary io_summary_add(struct io_run *runs, size_t count, struct io_summary run,
                                 bool mixed)
{
    struct io_summary summary;

    if (count > 0)
        count = age_runs(runs, count, relative_weight(runs, count, run.runtime_s), run.last_end_s);
    runs[count++] = (struct io_run){run, (float)fmin(1, run.runtime_s / FULL_RUN_S)};
    summary = *MEDIAN_BY(node_bytes_per_s);
    if (mixed)
        summary.node_bytes_per_s = mixed_bytes_per_s(runs, count);
    summary.node_ops_per_s = MEDIAN_BY(node_ops_per_s)->node_ops_per_s;
    summary.runtime_s = MEDIAN_BY(runtime_s)->runtime_s;
    for (size_t i = count; i-- > 0 && summary.filesystem == 0;)
        summary.filesystem = runs[i].io.filesystem;
    summary.last_end_s = run.last_end_s;
    summary.runs = (uint8_t)count;
    return summary;
}
