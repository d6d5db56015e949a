/* Pairs the recorded decisions with the measured runs, and compares the groups. */
#include "analysis/gate/advice_accuracy.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>
#include <stdlib.h>

#include "common/array.h"
#include "common/order.h"
#include "knowledgebase/decisions.h"

/* Job ids come round again, and requeued jobs keep theirs, so the times must agree too. Slurm moves
 * a start to when the nodes have booted. */
#define MAX_START_SKEW_S 900

const char *const advice_accuracy_group_names[] = {"run", "delay", "waited", "other", NULL};

struct start {
    uint32_t job_id, group_id;
    double time_s;
    struct judged_run judged;
};

struct starts {
    struct start *items;
    size_t count, capacity;
    double from_s, to_s;
};

static enum advice_accuracy_group group_of(const struct decision *decision)
{
    if (decision->first_delayed_s > 0)
        return ADVICE_WAITED;
    if (decision->delay)
        return ADVICE_DELAY;
    return decision->cause == CAUSE_WITHIN_LIMIT ? ADVICE_RUN : ADVICE_OTHER;
}

static int add_start(void *arg, const struct decision *decision, struct error *err)
{
    struct starts *starts = arg;

    if (decision->event != EVENT_STARTED || decision->time_s < starts->from_s ||
        (starts->to_s > 0 && decision->time_s >= starts->to_s))
        return 0;
    if (ARRAY_RESERVE(starts->items, starts->capacity, starts->count + 1) < 0)
        return error_no_memory(err);
    starts->items[starts->count++] =
        (struct start){decision->job_id, decision->group_id, decision->time_s,
                       .judged = {NULL, group_of(decision), decision->load, decision->limit}};
    return 0;
}

static int compare_times(const void *left, const void *right)
{
    const struct start *a = left, *b = right;

    return COMPARE(a->time_s, b->time_s);
}

/* A log without JobIDRaw names an array's task by its array, as in 123_4. */
static void pair_run(struct starts *starts, const struct measured_run *run)
{
    char *end;
    unsigned long id = strtoul(run->id, &end, 10);
    struct start *nearest = NULL;

    for (size_t i = LOWER_BOUND(k, starts->count,
                                starts->items[k].time_s < run->start_s - MAX_START_SKEW_S);
         i < starts->count && starts->items[i].time_s <= run->start_s + MAX_START_SKEW_S; i++) {
        struct start *start = &starts->items[i];

        if (!start->judged.run && (*end ? start->group_id : start->job_id) == id &&
            (!nearest || fabs(start->time_s - run->start_s) < fabs(nearest->time_s - run->start_s)))
            nearest = start;
    }
    if (nearest)
        nearest->judged.run = run;
}

static struct advice_accuracy_figures sum_up(const struct advice_accuracy *accuracy,
                                             enum advice_accuracy_group group, double *values)
{
    struct advice_accuracy_figures figures = {
        .mean = NAN, .deviation = NAN, .p95 = NAN, .worst = NAN};
    size_t count = 0;

    for (size_t i = 0; i < accuracy->count; i++) {
        if (accuracy->runs[i].group != group)
            continue;
        figures.runs++;
        if (accuracy->runs[i].run->bursts > 0)
            values[count++] = accuracy->runs[i].run->slowdown;
    }
    if ((figures.timed_runs = count) == 0)
        return figures;
    gsl_sort(values, 1, count);
    figures.mean = gsl_stats_mean(values, 1, count);
    figures.deviation = count > 1 ? gsl_stats_sd(values, 1, count) : NAN;
    figures.p95 = gsl_stats_quantile_from_sorted_data(values, 1, count, 0.95);
    figures.worst = values[count - 1];
    return figures;
}

static double welch_p(const struct advice_accuracy_figures *slow,
                      const struct advice_accuracy_figures *fast)
{
    if (slow->timed_runs < ADVICE_MIN_RUNS || fast->timed_runs < ADVICE_MIN_RUNS)
        return NAN;

    double m = (double)slow->timed_runs, n = (double)fast->timed_runs;
    double a = pow(slow->deviation, 2) / m, b = pow(fast->deviation, 2) / n;

    if (a + b < 1e-18)
        return slow->mean > fast->mean + 1e-6 ? 0 : 1;
    return gsl_cdf_tdist_Q((slow->mean - fast->mean) / sqrt(a + b),
                           pow(a + b, 2) / (a * a / (m - 1) + b * b / (n - 1)));
}

static int compare_groups(struct advice_accuracy *accuracy, struct starts *starts,
                          struct error *err)
{
    double *values = calloc(starts->count, sizeof *values);
    size_t paired = 0;

    if (!values || !(accuracy->runs = calloc(starts->count, sizeof *accuracy->runs))) {
        free(values);
        return error_no_memory(err);
    }
    qsort(starts->items, starts->count, sizeof *starts->items, compare_times);
    for (size_t i = 0; i < accuracy->slowdowns.count; i++)
        pair_run(starts, &accuracy->slowdowns.runs[i]);
    for (size_t i = 0; i < starts->count; i++)
        if (starts->items[i].judged.run)
            accuracy->runs[paired++] = starts->items[i].judged;
    accuracy->count = paired;
    for (int group = 0; group < ADVICE_GROUPS; group++)
        accuracy->groups[group] = sum_up(accuracy, group, values);
    accuracy->starts = starts->count;
    accuracy->p_value = welch_p(&accuracy->groups[ADVICE_DELAY], &accuracy->groups[ADVICE_RUN]);
    free(values);
    return 0;
}

int advice_accuracy_read(struct advice_accuracy *accuracy, struct kb *kb, const char *state_dir,
                         const struct settings *settings, const struct slowdown_filter *filter,
                         struct error *err)
{
    struct starts starts = {.from_s = filter->from_s, .to_s = filter->to_s};
    int status;

    *accuracy = (struct advice_accuracy){0};
    status = kb_decisions_each(kb, state_dir, 0, add_start, &starts, err);
    if (status == 0 && starts.count > 0)
        status = slowdowns_measure(&accuracy->slowdowns, kb, settings,
                                   &(struct slowdown_filter){.progress = filter->progress}, err);
    if (status == 0 && starts.count > 0)
        status = compare_groups(accuracy, &starts, err);
    free(starts.items);
    return status;
}

void advice_accuracy_release(struct advice_accuracy *accuracy)
{
    slowdowns_release(&accuracy->slowdowns);
    free(accuracy->runs);
    *accuracy = (struct advice_accuracy){0};
}
