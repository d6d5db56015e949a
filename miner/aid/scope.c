/* The scope check: a job's own bursts begin and end with it (Liu 2016, 5.3.2). */
#include "miner/aid/scope.h"

#include <math.h>
#include <stdlib.h>

/* Looser than a cluster, since any doubt should clear the job. */
#define LIKENESS_RATIO 1.25
/* Less known time than this could fall between two bursts, and proves no silence. */
#define MIN_QUIET_PERIODS 1.25
/* A competitor ran through the whole train in this share of the runs, and in more than one. */
#define OTHER_APP_SHARE 0.75
/* A far longer job, such as a monitor, does not explain why the train starts and stops. */
#define COMPETITOR_MAX_LENGTH_RATIO 2

enum side {
    SIDE_UNSEEN,
    SIDE_QUIET,
    SIDE_OVERRUN,
};

struct window {
    double from_s;
    double to_s;
    double nearest_s; /* the nearest burst inside the run */
};

static bool resembles(const struct train *train, const struct aid_burst *burst)
{
    return fabs(log(burst->height_bytes_per_s / train->height_bytes_per_s)) < log(LIKENESS_RATIO) &&
           fabs(log(burst->bytes / train->bytes)) < log(LIKENESS_RATIO);
}

/* One like burst may be chance, unless it is in phase. */
static bool continues(const struct train *train, const struct burst_list *bursts, double nearest_s)
{
    int alike = 0;

    for (size_t i = 0; i < bursts->count; i++) {
        const struct aid_burst *burst = &bursts->items[i];

        if (resembles(train, burst) &&
            (++alike > 1 || train_periods(train, fabs(burst->centre_s - nearest_s)) > 0))
            return true;
    }
    return false;
}

static int look(const struct train *train, const struct aid_samples *samples, struct window window,
                enum side *side, struct error *err)
{
    struct burst_list bursts = {0};
    double known_s = 0;
    int rc = 0;

    if (window.from_s < window.to_s)
        rc = bursts_find(&samples->finder, window.from_s, window.to_s, &bursts, &known_s, err);
    if (continues(train, &bursts, window.nearest_s))
        *side = SIDE_OVERRUN;
    else
        *side = known_s >= MIN_QUIET_PERIODS * train->period_s ? SIDE_QUIET : SIDE_UNSEEN;
    free(bursts.items);
    return rc;
}

static int check_run(struct scope *scope, struct train *train, const struct aid_samples *samples,
                     size_t index, double reach_s, struct error *err)
{
    const struct app_runs *app = samples->app;
    const struct run *run = samples->items[index].run;
    /* Sampling can move a burst at the very edge of a run to just outside it. */
    double slack_s = totals_step_s(samples->finder.totals);
    struct window before = {run->start_s - reach_s, run->start_s - slack_s, train->first_s[index]};
    struct window after = {run->end_s + slack_s, run->end_s + reach_s, train->last_s[index]};
    enum side start;
    enum side end;

    /* The application's own neighbouring runs are no evidence either way. */
    if (run > app->runs)
        before.from_s = fmax(before.from_s, run[-1].end_s + slack_s);
    if (run + 1 < app->runs + app->count)
        after.to_s = fmin(after.to_s, run[1].start_s - slack_s);
    if (look(train, samples, before, &start, err) < 0 || look(train, samples, after, &end, err) < 0)
        return -1;
    if (start == SIDE_OVERRUN || end == SIDE_OVERRUN) {
        train->shown[index] = false;
        train->shown_count--;
        scope->overrun_runs++;
        return 0;
    }
    scope->quiet_starts += start == SIDE_QUIET;
    scope->quiet_ends += end == SIDE_QUIET;
    return 0;
}

static bool could_own(const struct app_runs *other, const struct train *train,
                      const struct aid_samples *samples)
{
    double slack_s = totals_step_s(samples->finder.totals);
    int shared = 0;

    for (size_t i = 0; i < samples->count; i++) {
        const struct run *own = samples->items[i].run;
        const struct run *run = train->shown[i] ? run_at(other, train->first_s[i] + slack_s) : NULL;

        shared +=
            run && run->end_s >= train->last_s[i] - slack_s &&
            run->end_s - run->start_s <= COMPETITOR_MAX_LENGTH_RATIO * (own->end_s - own->start_s);
    }
    return shared > 1 && shared >= OTHER_APP_SHARE * train->shown_count;
}

int scope_check(struct scope *scope, struct train *train, const struct aid_samples *samples,
                const struct run_log *log, int periods, struct error *err)
{
    double reach_s = (periods + 0.5) * train->period_s; /* so that the last burst falls inside */

    *scope = (struct scope){0};
    for (size_t i = 0; i < samples->count; i++)
        if (train->shown[i] && check_run(scope, train, samples, i, reach_s, err) < 0)
            return -1;
    for (size_t i = 0; i < log->count && train->shown_count > 1 && !scope->other_app; i++)
        if (&log->apps[i] != samples->app && could_own(&log->apps[i], train, samples))
            scope->other_app = &log->apps[i];
    return 0;
}
