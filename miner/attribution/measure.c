/* Puts an application's upheld claims together into one pattern. */
#include <math.h>

#include "common/text.h"
#include "miner/attribution/burst_merge.h"
#include "miner/attribution/findings.h"

#define POOL_SHARE 0.9
#define EARLY_SHARE 0.05
#define SLIGHT_SHARE 0.1 /* of a burst: a smaller one adds its bytes, and is no beat */
#define MOSTLY 0.6
#define SINGLE_SHARE 0.25
#define LONG_STEP_S 20.0

/* Sums over the sizes of burst that an application has, each weighted by how often it comes. */
struct blend {
    double per_s;
    double bytes_per_s;
    double read_bytes_per_s;
    double busy_share;    /* of the time */
    double sampled_share; /* the same in whole samples */
    int sizes;
};

static double mean_ost_size(const struct event *event)
{
    return event->size / (double)event->footprint;
}

static double rate_of(const struct event *event)
{
    return event->ost_size / event->length_s;
}

static double pool_of(const struct event *event)
{
    return event->pool;
}

static double cells_of(const struct event *event)
{
    return event->cells;
}

double claim_size(const struct claim *claim)
{
    return claim->shape.footprint * picks_quantile(&claim->members, 0.4, mean_ost_size);
}

static double burst_length_s(const struct claim *claim)
{
    return claim->shape.ost_size / picks_quantile(&claim->members, 0.6, rate_of);
}

static double mean_cells(const struct claim *claim)
{
    double sum = 0;

    for (size_t i = 0; i < claim->members.count; i++)
        sum += claim->members.items[i]->cells;
    return sum / (double)claim->members.count;
}

/* Bursts that are the same however many jobs run at once are those of a single job. */
static bool is_of_a_campaign(const struct claim *claim)
{
    return claim->period_s > 0 && claim->most_jobs > 2 * claim->fewest_jobs;
}

/* Tasks of an array that burst in step make one event; those that do not make one each. */
static double jobs_per_event(const struct claim *claim)
{
    double due = (double)claim->members.count + claim->hidden + claim->missing;

    if (claim->period_s == 0)
        return claim->job_time_s / claim->shown_s;
    if (is_of_a_campaign(claim))
        return 1;
    return fmax(1, round(claim->job_time_s / claim->period_s / due - 0.2));
}

/* For one job. */
static double mean_bytes_per_s(const struct claim *claim)
{
    double size = claim_size(claim) / jobs_per_event(claim);

    if (claim->habit == HABIT_STREAM)
        return size;
    return size * (claim->period_s > 0 ? 1 / claim->period_s
                                       : (double)claim->members.count / claim->shown_s);
}

enum timing {
    TIMING_APART,
    TIMING_TOGETHER, /* they are parts of the same bursts */
    TIMING_INSTEAD,  /* one comes when the other was due */
    TIMINGS,
};

static enum timing timing_of(const struct claim *chief, const struct claim *other)
{
    const struct picks *beats = &chief->members;
    size_t votes[TIMINGS] = {0}, at = 0;

    for (size_t i = 0; i < other->members.count; i++) {
        const struct event *burst = other->members.items[i];

        while (at + 1 < beats->count &&
               beats->items[at + 1]->start_s <= burst->start_s + chief->shape.step_s)
            at++;
        if (fabs(burst->start_s - beats->items[at]->start_s) <= chief->shape.step_s ||
            pieces_touch(chief, beats->items[at], burst) ||
            (at + 1 < beats->count && pieces_touch(chief, beats->items[at + 1], burst)))
            votes[TIMING_TOGETHER]++;
        else if (train_in_phase(chief, beats->items[at], burst, 2))
            votes[TIMING_INSTEAD]++;
    }
    for (int timing = TIMING_TOGETHER; timing < TIMINGS; timing++)
        if ((double)votes[timing] > MOSTLY * (double)other->members.count)
            return timing;
    return TIMING_APART;
}

static void add_bytes(struct blend *blend, const struct claim *claim, double per_s)
{
    double bytes_per_s = per_s * claim_size(claim) / jobs_per_event(claim);

    blend->bytes_per_s += bytes_per_s;
    blend->read_bytes_per_s += claim_reads(claim) ? bytes_per_s : 0;
}

static void add_bursts(struct blend *blend, const struct claim *claim, double per_s)
{
    add_bytes(blend, claim, per_s);
    blend->per_s += per_s;
    blend->busy_share += per_s * burst_length_s(claim);
    blend->sampled_share += per_s * mean_cells(claim) * claim->shape.step_s;
}

/* Adds what the whole bursts have beyond the claim's own events. */
static void add_pieces(struct blend *blend, const struct claim *claim,
                       const struct whole_burst *whole)
{
    add_bytes(blend, claim, (whole->bytes / claim_size(claim) - 1) / claim->period_s);
    blend->busy_share += (whole->length_s - burst_length_s(claim)) / claim->period_s;
}

/* The quickest train sets the beat, and the others fall on it or between. */
static struct blend blend_trains(const struct dossier *dossier, const struct claim *quickest)
{
    struct blend blend = {0};
    struct whole_burst whole;
    bool joined = burst_merge(dossier->events, quickest, &whole);

    for (size_t i = 0; i < dossier->count; i++) {
        const struct claim *claim = &dossier->claims[i];

        if (claim->period_s == 0)
            continue;

        enum timing timing = claim == quickest ? TIMING_APART : timing_of(quickest, claim);

        if (timing == TIMING_TOGETHER && joined && claim->shape.kind == quickest->shape.kind)
            continue;
        if (timing == TIMING_TOGETHER ||
            (timing == TIMING_APART && claim_size(claim) < SLIGHT_SHARE * claim_size(quickest)))
            add_bytes(&blend, claim, 1 / claim->period_s);
        else
            add_bursts(&blend, claim, 1 / claim->period_s);
        if (timing == TIMING_INSTEAD)
            add_bursts(&blend, quickest, -1 / claim->period_s);
        blend.sizes++;
    }
    if (joined)
        add_pieces(&blend, quickest, &whole);
    return blend;
}

/* What fits into one sample, with idle ones around it, is one burst and not several run together.
 */
static bool shows_single_bursts(const struct claim *claim)
{
    return picks_quantile(&claim->members, SINGLE_SHARE, cells_of) <= 1;
}

/* Whether bursts follow each other too soon for a period that is only a few steps long. */
static bool comes_sooner(const struct claim *claim)
{
    const struct picks *members = &claim->members;
    double soonest_s = 0.9 * claim->period_s - claim->shape.step_s, early = 0;

    for (size_t i = 1; i < members->count; i++)
        early += members->items[i]->start_s - members->items[i - 1]->start_s < soonest_s;
    return claim->period_s < 5 * claim->shape.step_s && !claim_has_tasks(claim) &&
           early > EARLY_SHARE * (double)members->count;
}

static void set_steady(struct pattern *pattern, double bytes_per_s, double burst_bytes)
{
    pattern->steady = true;
    pattern->period_s = 0;
    pattern->burst_bytes = burst_bytes;
    pattern->burst_bytes_per_s = bytes_per_s;
}

/* Bursts under two steps apart run together, and the single idle samples that are left between
 * them keep a false, longer period. So a period needs longer silences, or bursts seen singly. */
static void measure_trains(const struct dossier *dossier, const struct claim *chief,
                           struct pattern *pattern)
{
    const struct claim *quickest = chief;
    double step_s = chief->shape.step_s;

    for (size_t i = 0; i < dossier->count; i++)
        if (dossier->claims[i].period_s > 0 &&
            dossier->claims[i].period_s < 0.9 * quickest->period_s)
            quickest = &dossier->claims[i];

    struct blend blend = blend_trains(dossier, quickest);
    bool singly = blend.sizes == 1 && shows_single_bursts(chief);

    pattern->period_s = 1 / blend.per_s;
    pattern->burst_bytes = blend.bytes_per_s / blend.per_s;
    pattern->burst_bytes_per_s = blend.bytes_per_s / fmin(1, blend.busy_share);
    pattern->read_share = fmin(1, fmax(0, blend.read_bytes_per_s / blend.bytes_per_s));
    pattern->peak_is_lower_bound = blend.busy_share * pattern->period_s < 2 * step_s;
    if (pattern->period_s < 2.2 * step_s || comes_sooner(quickest) ||
        (!singly && (1 - blend.sampled_share) * pattern->period_s < 1.2 * step_s)) {
        set_steady(pattern, blend.bytes_per_s, singly ? pattern->burst_bytes : 0);
        pattern->peak_is_lower_bound = true;
    }
}

/* A campaign's other trains are several of its jobs bursting at once, not further bursts of one. */
static void measure_campaign(const struct dossier *dossier, const struct claim *chief,
                             struct pattern *pattern)
{
    struct dossier alone = *dossier;

    alone.claims = chief;
    alone.count = 1;
    measure_trains(&alone, chief, pattern);
}

/* A long sample cannot tell a stream from quick bursts. */
static void measure_flow(const struct claim *chief, struct pattern *pattern)
{
    bool bursts = chief->habit == HABIT_TRAIN;
    bool whole = bursts && (shows_single_bursts(chief) || chief->shape.step_s < LONG_STEP_S);

    set_steady(pattern, mean_bytes_per_s(chief), whole ? claim_size(chief) : 0);
    pattern->peak_is_lower_bound = bursts || chief->shape.step_s >= LONG_STEP_S;
    pattern->read_share = claim_reads(chief);
}

static void measure_place(const struct dossier *dossier, const struct claim *chief,
                          struct pattern *pattern)
{
    double pool = picks_quantile(&chief->members, 0.5, pool_of), inside = 0;
    struct whole_burst whole;

    for (size_t i = 0; i < chief->members.count; i++)
        inside += chief->members.items[i]->pool == pool;
    TEXT_COPY(pattern->filesystem, dossier->filesystem);
    if (inside >= POOL_SHARE * (double)chief->members.count)
        TEXT_COPY(pattern->pool, pools_name(dossier->pools, (size_t)pool));
    pattern->footprint = (int)lround(
        burst_merge(dossier->events, chief, &whole) ? whole.footprint : chief->shape.footprint);
}

static void measure_start(const struct dossier *dossier, struct pattern *pattern)
{
    double first_s = NAN;

    for (size_t i = 0; i < dossier->count; i++) {
        const struct claim *claim = &dossier->claims[i];

        if (claim->habit == HABIT_STARTUP) {
            pattern->startup_read_bytes = claim_size(claim) / jobs_per_event(claim);
            pattern->startup_read_s = burst_length_s(claim);
        } else {
            first_s = fmin(first_s, claim->onset_s);
        }
    }
    pattern->first_burst_s = fmax(0, first_s);
}

/* Bursts say more than a rate, and a period that is surely resolved says most. */
static double weight(const struct claim *claim)
{
    if (claim->habit == HABIT_STREAM)
        return mean_bytes_per_s(claim);
    return mean_bytes_per_s(claim) * (claim->period_s > 4 * claim->shape.step_s ? 2 : 1.5);
}

const struct claim *finding_measure(const struct dossier *dossier, struct finding *finding)
{
    struct pattern *pattern = &finding->pattern;
    const struct claim *chief = NULL;

    for (size_t i = 0; i < dossier->count; i++) {
        const struct claim *claim = &dossier->claims[i];

        if (claim->habit != HABIT_STARTUP &&
            (!chief || ((claim->habit == HABIT_STREAM || chief->habit == HABIT_STREAM) &&
                        weight(claim) > weight(chief))))
            chief = claim;
    }
    if (!chief)
        return NULL;
    if (is_of_a_campaign(chief))
        measure_campaign(dossier, chief, pattern);
    else if (chief->period_s > 0)
        measure_trains(dossier, chief, pattern);
    else
        measure_flow(chief, pattern);
    measure_place(dossier, chief, pattern);
    measure_start(dossier, pattern);
    pattern->confidence = chief->confidence;
    finding->has_pattern = true;
    finding->supporting_runs = chief->runs[SIGHT_SHOWN];
    return chief;
}
