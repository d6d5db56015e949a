/* Finds the period of bursts of which many are missing, from the distances between pairs. */
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "common/order.h"
#include "miner/attribution/candidate.h"

#define MAX_DISTANCES 2048
#define FOLLOWERS 4 /* paired with each burst, for each job that runs at once */
#define MAX_LEADERS 64
#define JITTER 0.05 /* of the period */
#define SEARCH_RATIO 1.03
#define MAX_TRIES 400
#define FUNDAMENTAL_SHARE 0.4 /* of the best multiple's excess */
#define FUNDAMENTAL_SHARE_AMONG_TASKS 0.8
#define MAX_MULTIPLE 6
#define COUNT_SLACK 0.2
#define COMPLETE_SHARE 0.8 /* of the bursts have a follower, where none have collided */
#define MAX_CROWDING 1.5   /* bursts in a period, for each job */

/* An application's bursts, of which some were paired with those that follow them. */
struct pairs {
    double distances_s[MAX_DISTANCES];
    size_t count;
    double step_s;
    double length_s; /* of a burst without contention */
    struct {
        const struct ost_event *const *items;
        size_t count;
        double end_s;
        double bursts; /* that were paired */
        double per_s;
        double length_s;
    } runs[CANDIDATE_MAX_RUNS];
    size_t run_count;
    double bursts, job_time_s, run_time_s;
    bool among_tasks; /* whose distances from each other are shorter than the period, and fewer */
};

/* A burst that contention stretched delays the next by as much. */
static double stretch_s(const struct pairs *pairs, const struct ost_event *burst)
{
    return fmax(0, burst->length_s - pairs->length_s - pairs->step_s);
}

static void add_run(struct pairs *pairs, const struct run *run,
                    const struct ost_event *const *bursts, size_t count, size_t room)
{
    size_t followers = FOLLOWERS * (size_t)ceil(run_concurrency(run)), end = pairs->count + room;
    size_t i = 0;

    for (; i < count && pairs->count < end; i++)
        for (size_t j = i + 1; j < count && j <= i + followers && pairs->count < end; j++)
            pairs->distances_s[pairs->count++] =
                bursts[j]->start_s - bursts[i]->start_s - stretch_s(pairs, bursts[i]);
    pairs->runs[pairs->run_count].items = bursts;
    pairs->runs[pairs->run_count].count = count;
    pairs->runs[pairs->run_count].end_s = run->end_s;
    pairs->runs[pairs->run_count].bursts = (double)i;
    pairs->runs[pairs->run_count].per_s = (double)(count - 1) / (run->end_s - run->start_s);
    pairs->runs[pairs->run_count++].length_s = run->end_s - run->start_s;
    pairs->bursts += (double)count;
    pairs->job_time_s += run->job_time_s;
    pairs->run_time_s += run->end_s - run->start_s;
}

static size_t count_below(const struct pairs *pairs, double distance_s)
{
    return LOWER_BOUND(i, pairs->count, pairs->distances_s[i] < distance_s);
}

static bool is_clear(double found, double expected)
{
    return found >= 3 && found - expected > 2.5 * sqrt(expected) + 1;
}

/* Of at most MAX_LEADERS bursts from all over a run, adds up those that have room for a follower
 * and those that have one. */
static void count_followed(const struct pairs *pairs, size_t run, double period_s, double within_s,
                           double *leaders, double *followed)
{
    const struct ost_event *const *bursts = pairs->runs[run].items;
    size_t count = pairs->runs[run].count, stride = 1 + count / MAX_LEADERS, next = 0;

    for (size_t i = 0; i < count; i += stride) {
        double due_s = bursts[i]->start_s + period_s;

        if (due_s + within_s > pairs->runs[run].end_s)
            break;
        while (next < count && (next <= i || bursts[next]->start_s < due_s - within_s))
            next++;
        *leaders += 1;
        *followed +=
            next < count && bursts[next]->start_s < due_s + within_s + stretch_s(pairs, bursts[i]);
    }
}

/* Tasks burst in clumps, so one burst may have many others at any distance. It counts once. */
static double excess_among_tasks(const struct pairs *pairs, double period_s, double within_s)
{
    double possible = 0, found = 0, expected = 0;

    for (size_t i = 0; i < pairs->run_count; i++) {
        double leaders = 0;

        count_followed(pairs, i, period_s, within_s, &leaders, &found);
        possible += leaders;
        expected -= leaders * expm1(-pairs->runs[i].per_s * 2 * within_s);
    }
    return is_clear(found, expected) ? (found - expected) / (possible - expected) : 0;
}

/* The share of the bursts that have another a period later, beyond what chance would give them;
 * 0 unless that is clear. */
static double excess(const struct pairs *pairs, double period_s)
{
    double within_s = JITTER * period_s + pairs->step_s / 2, expected = 0;

    double found =
        (double)(count_below(pairs, period_s + within_s) - count_below(pairs, period_s - within_s));

    if (found < 3)
        return 0;
    if (pairs->among_tasks)
        return excess_among_tasks(pairs, period_s, within_s);
    for (size_t i = 0; i < pairs->run_count; i++) {
        double bursts = pairs->runs[i].bursts * fmax(0, 1 - period_s / pairs->runs[i].length_s);

        expected += bursts * pairs->runs[i].per_s * 2 * within_s;
    }
    return is_clear(found, expected) ? (found - expected) / pairs->bursts : 0;
}

/* Means undo the rounding of starts to whole steps. */
static double refine(const struct pairs *pairs, double period_s)
{
    for (int round = 0; round < 4; round++) {
        double within_s = (round < 2 ? 2 * JITTER : JITTER) * period_s + pairs->step_s;
        size_t from = count_below(pairs, period_s - within_s);
        size_t to = count_below(pairs, period_s + within_s);

        if (to > from)
            period_s = gsl_stats_mean(pairs->distances_s + from, 1, to - from);
    }
    return period_s;
}

/* Among tasks a shorter distance may be theirs from each other, so it needs a greater share. But
 * unless `period_s` gives each job just the bursts that were seen, some have collided, and a whole
 * fraction of it that has the usual share is the period. */
static double fundamental_of(const struct pairs *pairs, double period_s, double best)
{
    if (!pairs->among_tasks ||
        (best >= COMPLETE_SHARE &&
         fabs(pairs->bursts * period_s / pairs->job_time_s - 1) < COUNT_SLACK))
        return period_s;
    for (int parts = MAX_MULTIPLE; parts > 1; parts--)
        if (period_s / parts >= 2 * pairs->step_s &&
            excess(pairs, period_s / parts) >= FUNDAMENTAL_SHARE * best)
            return refine(pairs, period_s / parts);
    return period_s;
}

/* Every multiple of the period does as well as it does, so the shortest good one is taken. */
static double search(const struct pairs *pairs)
{
    double shortest_s = 2 * pairs->step_s, best = 0;
    double longest_s = fmin(pairs->distances_s[pairs->count - 1] * (1 + JITTER),
                            MAX_CROWDING * pairs->job_time_s / pairs->bursts);
    double share = pairs->among_tasks ? FUNDAMENTAL_SHARE_AMONG_TASKS : FUNDAMENTAL_SHARE;
    double excesses[MAX_TRIES], period_s = shortest_s;
    int tries = 0;

    for (; tries < MAX_TRIES && period_s < longest_s; tries++) {
        excesses[tries] = excess(pairs, period_s);
        best = fmax(best, excesses[tries]);
        period_s *= SEARCH_RATIO;
    }
    for (int i = 0; i < tries && best > 0; i++)
        if (excesses[i] >= share * best)
            return fundamental_of(pairs, refine(pairs, shortest_s * pow(SEARCH_RATIO, i)), best);
    return 0;
}

double period_find(const struct app_exam *exam, const struct shape *shape,
                   const struct selection *bursts)
{
    struct pairs pairs = {.step_s = shape->step_s, .length_s = shape->length_s};
    size_t next = 0;

    for (size_t i = 0; i < exam->run_count; i++) {
        size_t first = next;

        while (next < bursts->count && bursts->items[next]->start_s < exam->runs[i].end_s)
            next++;
        if (next - first >= 2)
            add_run(&pairs, &exam->runs[i], bursts->items + first, next - first,
                    MAX_DISTANCES / exam->run_count);
    }
    if (pairs.count == 0)
        return 0;
    pairs.among_tasks = pairs.job_time_s > 1.5 * pairs.run_time_s;
    gsl_sort(pairs.distances_s, 1, pairs.count);
    return search(&pairs);
}
