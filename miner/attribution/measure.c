/* Puts an application's accepted candidates together into one pattern. */
#include <math.h>

#include "common/text.h"
#include "miner/attribution/burst_merge.h"
#include "miner/attribution/report.h"

#define POOL_SHARE 0.9
#define EARLY_SHARE 0.05
#define SLIGHT_SHARE 0.1 /* of a burst: a smaller one only adds its bytes */
#define MOSTLY 0.6
#define SINGLE_SHARE 0.25

/* Sums over the sizes of burst that an application has, each weighted by how often it comes. */
struct train_sum {
    double per_s;
    double bytes_per_s;
    double read_bytes_per_s;
    double busy_share;    /* of the time */
    double sampled_share; /* the same in whole samples */
    int sizes;
};

static double mean_ost_size(const struct ost_event *event)
{
    return event->size / (double)event->footprint;
}

static double rate_of(const struct ost_event *event)
{
    return event->ost_size / event->length_s;
}

static double pool_of(const struct ost_event *event)
{
    return event->pool;
}

static double cells_of(const struct ost_event *event)
{
    return event->cells;
}

double candidate_size(const struct candidate *candidate)
{
    return candidate->shape.footprint * selection_quantile(&candidate->members, 0.4, mean_ost_size);
}

static double burst_length_s(const struct candidate *candidate)
{
    return candidate->shape.ost_size / selection_quantile(&candidate->members, 0.6, rate_of);
}

static double mean_cells(const struct candidate *candidate)
{
    double sum = 0;

    for (size_t i = 0; i < candidate->members.count; i++)
        sum += candidate->members.items[i]->cells;
    return sum / (double)candidate->members.count;
}

/* Bursts that are the same however many jobs run at once are those of a single job. */
static bool is_of_a_campaign(const struct candidate *candidate)
{
    return candidate->period_s > 0 && candidate->most_jobs > 2 * candidate->fewest_jobs;
}

/* Tasks of an array that burst in step make one event; those that do not make one each. */
static double jobs_per_event(const struct candidate *candidate)
{
    double due = (double)candidate->members.count + candidate->hidden + candidate->missing;

    if (candidate->period_s == 0)
        return candidate->job_time_s / candidate->shown_s;
    if (is_of_a_campaign(candidate))
        return 1;
    return fmax(1, round(candidate->job_time_s / candidate->period_s / due - 0.2));
}

enum timing {
    TIMING_APART,
    TIMING_TOGETHER, /* they are parts of the same bursts */
    TIMING_INSTEAD,  /* one comes when the other was due */
    TIMINGS,
};

static enum timing timing_of(const struct candidate *primary, const struct candidate *other)
{
    const struct selection *bursts = &primary->members;
    size_t votes[TIMINGS] = {0}, at = 0;

    for (size_t i = 0; i < other->members.count; i++) {
        const struct ost_event *burst = other->members.items[i];

        while (at + 1 < bursts->count &&
               bursts->items[at + 1]->start_s <= burst->start_s + primary->shape.step_s)
            at++;
        if (fabs(burst->start_s - bursts->items[at]->start_s) <= primary->shape.step_s ||
            burst_adjoins(primary, bursts->items[at], burst) ||
            (at + 1 < bursts->count && burst_adjoins(primary, bursts->items[at + 1], burst)))
            votes[TIMING_TOGETHER]++;
        else if (train_in_phase(primary, bursts->items[at], burst, 2))
            votes[TIMING_INSTEAD]++;
    }
    for (int timing = TIMING_TOGETHER; timing < TIMINGS; timing++)
        if ((double)votes[timing] > MOSTLY * (double)other->members.count)
            return timing;
    return TIMING_APART;
}

static void add_bytes(struct train_sum *sum, const struct candidate *candidate, double per_s)
{
    double bytes_per_s = per_s * candidate_size(candidate) / jobs_per_event(candidate);

    sum->bytes_per_s += bytes_per_s;
    sum->read_bytes_per_s += candidate_reads(candidate) ? bytes_per_s : 0;
}

static void add_bursts(struct train_sum *sum, const struct candidate *candidate, double per_s)
{
    add_bytes(sum, candidate, per_s);
    sum->per_s += per_s;
    sum->busy_share += per_s * burst_length_s(candidate);
    sum->sampled_share += per_s * mean_cells(candidate) * candidate->shape.step_s;
}

/* Adds what the whole bursts have beyond the candidate's own events. */
static void add_fragments(struct train_sum *sum, const struct candidate *candidate,
                          const struct whole_burst *whole)
{
    add_bytes(sum, candidate, (whole->bytes / candidate_size(candidate) - 1) / candidate->period_s);
    sum->busy_share += (whole->length_s - burst_length_s(candidate)) / candidate->period_s;
}

/* The quickest train sets the period, and the others fall on it or between. */
static struct train_sum sum_trains(const struct attributed *found, const struct candidate *quickest)
{
    struct train_sum sum = {0};
    struct whole_burst whole;
    bool joined = burst_merge(found->events, quickest, &whole);

    for (size_t i = 0; i < found->count; i++) {
        const struct candidate *candidate = &found->candidates[i];

        if (candidate->period_s == 0)
            continue;

        enum timing timing = candidate == quickest ? TIMING_APART : timing_of(quickest, candidate);

        if (timing == TIMING_TOGETHER && joined && candidate->shape.kind == quickest->shape.kind)
            continue;
        if (timing == TIMING_TOGETHER ||
            (timing == TIMING_APART &&
             candidate_size(candidate) < SLIGHT_SHARE * candidate_size(quickest)))
            add_bytes(&sum, candidate, 1 / candidate->period_s);
        else
            add_bursts(&sum, candidate, 1 / candidate->period_s);
        if (timing == TIMING_INSTEAD)
            add_bursts(&sum, quickest, -1 / candidate->period_s);
        sum.sizes++;
    }
    if (joined)
        add_fragments(&sum, quickest, &whole);
    return sum;
}

/* What fits into one sample, with idle ones around it, is one burst and not several run together.
 */
static bool shows_single_bursts(const struct candidate *candidate)
{
    return selection_quantile(&candidate->members, SINGLE_SHARE, cells_of) <= 1;
}

/* Whether bursts follow each other too soon for a period that is only a few steps long. */
static bool comes_sooner(const struct candidate *candidate)
{
    const struct selection *members = &candidate->members;
    double soonest_s = 0.9 * candidate->period_s - candidate->shape.step_s, early = 0;

    for (size_t i = 1; i < members->count; i++)
        early += members->items[i]->start_s - members->items[i - 1]->start_s < soonest_s;
    return candidate->period_s < 5 * candidate->shape.step_s && !candidate_has_tasks(candidate) &&
           early > EARLY_SHARE * (double)members->count;
}

/* Bursts under two steps apart run together, and the single idle samples that are left between
 * them keep a false, longer period. So a period needs longer silences, or bursts seen singly. */
static void measure_trains(const struct attributed *found, const struct candidate *primary,
                           struct pattern *pattern)
{
    const struct candidate *quickest = primary;
    double step_s = primary->shape.step_s;

    for (size_t i = 0; i < found->count; i++)
        if (found->candidates[i].period_s > 0 &&
            found->candidates[i].period_s < 0.9 * quickest->period_s)
            quickest = &found->candidates[i];

    struct train_sum sum = sum_trains(found, quickest);
    bool singly = sum.sizes == 1 && shows_single_bursts(primary);

    pattern->period_s = 1 / sum.per_s;
    pattern->burst_bytes = sum.bytes_per_s / sum.per_s;
    pattern->burst_bytes_per_s = sum.bytes_per_s / fmin(1, sum.busy_share);
    pattern->read_share = fmin(1, fmax(0, sum.read_bytes_per_s / sum.bytes_per_s));
    pattern->peak_is_lower_bound = sum.busy_share * pattern->period_s < 2 * step_s;
    if (pattern->period_s < 2.2 * step_s || comes_sooner(quickest) ||
        (!singly && (1 - sum.sampled_share) * pattern->period_s < 1.2 * step_s)) {
        pattern->steady = pattern->peak_is_lower_bound = true;
        pattern->period_s = 0;
        pattern->burst_bytes = singly ? pattern->burst_bytes : 0;
        pattern->burst_bytes_per_s = sum.bytes_per_s;
    }
}

/* A campaign's other trains are several of its jobs bursting at once, not further bursts of one. */
static void measure_campaign(const struct attributed *found, const struct candidate *primary,
                             struct pattern *pattern)
{
    struct attributed alone = *found;

    alone.candidates = primary;
    alone.count = 1;
    measure_trains(&alone, primary, pattern);
}

/* Like bursts stand out on the OSTs even where the file system's total hides their mean. */
static void measure_irregular(const struct candidate *primary, struct pattern *pattern)
{
    pattern->steady = pattern->peak_is_lower_bound = true;
    pattern->burst_bytes_per_s =
        candidate_size(primary) * (double)primary->members.count / primary->job_time_s;
    pattern->read_share = candidate_reads(primary);
}

static void measure_place(const struct attributed *found, const struct candidate *primary,
                          struct pattern *pattern)
{
    double pool = selection_quantile(&primary->members, 0.5, pool_of), inside = 0;
    struct whole_burst whole;

    for (size_t i = 0; i < primary->members.count; i++)
        inside += primary->members.items[i]->pool == pool;
    TEXT_COPY(pattern->filesystem, found->filesystem);
    if (inside >= POOL_SHARE * (double)primary->members.count)
        TEXT_COPY(pattern->pool, attributed_pool(found, (size_t)pool));
    pattern->footprint = (int)lround(
        burst_merge(found->events, primary, &whole) ? whole.footprint : primary->shape.footprint);
}

static void measure_start(const struct attributed *found, struct pattern *pattern)
{
    double first_s = NAN;

    for (size_t i = 0; i < found->count; i++) {
        const struct candidate *candidate = &found->candidates[i];

        if (candidate->io_kind == IO_STARTUP) {
            pattern->startup_read_bytes = candidate_size(candidate) / jobs_per_event(candidate);
            pattern->startup_read_s = burst_length_s(candidate);
        } else {
            first_s = fmin(first_s, candidate->onset_s);
        }
    }
    pattern->first_burst_s = fmax(0, first_s);
}

const struct candidate *detection_measure(const struct attributed *found,
                                          struct detection *detection)
{
    struct pattern *pattern = &detection->pattern;
    const struct candidate *primary = NULL;

    for (size_t i = 0; i < found->count && !primary; i++)
        if (found->candidates[i].io_kind == IO_TRAIN)
            primary = &found->candidates[i];
    if (!primary)
        return NULL;
    if (is_of_a_campaign(primary))
        measure_campaign(found, primary, pattern);
    else if (primary->period_s > 0)
        measure_trains(found, primary, pattern);
    else
        measure_irregular(primary, pattern);
    measure_place(found, primary, pattern);
    measure_start(found, pattern);
    pattern->confidence = primary->confidence;
    detection->has_pattern = true;
    detection->supporting_runs = primary->runs[PRESENCE_SHOWN];
    return primary;
}
