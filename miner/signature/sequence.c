/* Follows the bursts that recur from run to run, each from the end of the one before. */
#include "miner/signature/sequence.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

#include "common/array.h"
#include "common/order.h"
#include "miner/math/median.h"

#define GAP_TOLERANCE 0.055
#define VOLUME_RATIO 1.15     /* between two bursts that are alike */
#define FOOTPRINT_RATIO 1.2   /* likewise, and between the footprints that are tried */
#define MAX_SLOWDOWN 2        /* allowed for a burst that could not be seen */
#define MIN_VOLUME_SHARE 0.03 /* of the largest burst; smaller ones cannot be told from noise */

/* Of the runs still going: those with a clean burst, plus those with any burst of the footprint on
 * time. A burst with an unusual footprint needs more, and one with a volume seen before less. */
#define SUPPORT 0.8
#define UNUSUAL_SUPPORT 1.4
#define KNOWN_VOLUME_SUPPORT 0.5
#define MIN_SUPPORT_SHARE 0.65 /* of the best phase's */
/* Chance gives a few weak phases. This is the least mean support of a long sequence; a short one
 * needs up to this much more. */
#define SEQUENCE_SUPPORT 0.95
#define SHORT_SEQUENCE_SUPPORT 0.6
#define MAX_CHANCE 0.01 /* of the first phase */

/* Bursts like this one that a run had just before, and that were not the application's, show a
 * neighbour's train. */
#define MAX_SKIPPED 1
#define LOOK_BACK_BURSTS 256

/* Where a run's last burst ended. */
struct run_cursor {
    double end_s;
    double early_s, late_s; /* how far off that may be */
    size_t next;            /* the first burst after it */
};

struct phase_matcher {
    const struct sample_set *set;
    double osts;      /* the footprint that is tried */
    double min_bytes; /* these two: of a phase */
    double min_support;
    bool any_footprint;                   /* phases may have another */
    const struct phase_sequence *earlier; /* an earlier attempt, for its volumes */
    struct phase_sequence sequence;
    double support; /* summed over the phases */
    double weight;  /* the same in bytes, beyond what chance gives */
    struct run_cursor cursors[SIGNATURE_MAX_RUNS];
};

double sequence_tolerance_s(double gap_s, double step_s)
{
    return 0.6 * step_s + GAP_TOLERANCE * gap_s;
}

double phase_duration_s(const struct io_phase *phase)
{
    double lengths[SIGNATURE_MAX_RUNS];
    size_t count = 0;

    for (size_t run = 0; run < SIGNATURE_MAX_RUNS; run++)
        if (phase->clean[run])
            lengths[count++] = phase->bursts[run]->end_s - phase->bursts[run]->start_s;
    return gsl_stats_select(lengths, 1, count, count / 4);
}

static bool is_near(double a, double b, double ratio)
{
    return a <= b * ratio && b <= a * ratio;
}

/* The first burst that may start at `time_s` or later. */
static size_t first_burst_from(const struct run_sample *sample, double time_s, double step_s)
{
    return LOWER_BOUND(i, sample->burst_count, sample->bursts[i].first_cell_s + step_s < time_s);
}

/* The bursts in [from, to) with the phase's volume and footprint, each burst counted once. */
static size_t count_alike(const struct run_sample *sample, size_t from, size_t to,
                          const struct io_phase *phase)
{
    double free_from_s = -INFINITY;
    size_t count = 0;

    for (size_t i = from; i < to; i++) {
        const struct ost_burst *burst = &sample->bursts[i];

        if (burst->start_s >= free_from_s && is_near(burst->bytes, phase->bytes, VOLUME_RATIO) &&
            is_near((double)burst->osts, (double)phase->osts, FOOTPRINT_RATIO)) {
            free_from_s = burst->end_s;
            count++;
        }
    }
    return count;
}

/* Takes the run's burst that best fits the phase in time and volume. */
static void match(const struct phase_matcher *matcher, size_t run, struct io_phase *phase)
{
    const struct run_sample *sample = &matcher->set->items[run];
    const struct run_cursor *cursor = &matcher->cursors[run];
    double step_s = matcher->set->step_s, due_s = cursor->end_s + phase->gap_s, least = INFINITY;
    double early_s = hypot(sequence_tolerance_s(phase->gap_s, step_s), cursor->early_s);
    double late_s = hypot(sequence_tolerance_s(phase->gap_s, step_s), cursor->late_s);
    size_t first = first_burst_from(sample, due_s - early_s, step_s);

    phase->bursts[run] = NULL;
    phase->clean[run] = false;
    for (size_t i = first > cursor->next ? first : cursor->next;
         i < sample->burst_count && sample->bursts[i].first_cell_s <= due_s + late_s; i++) {
        struct ost_burst *burst = &sample->bursts[i];
        double off = fmax((burst->start_s - due_s) / late_s, (due_s - burst->start_s) / early_s);

        if (off > 1 || !is_near((double)burst->osts, (double)phase->osts, FOOTPRINT_RATIO))
            continue;

        double misfit = off + fmin(3, fabs(log(burst->bytes / phase->bytes)) / log(VOLUME_RATIO));
        if (misfit < least) {
            least = misfit;
            phase->bursts[run] = burst;
            phase->clean[run] = is_near(burst->bytes, phase->bytes, VOLUME_RATIO);
        }
    }
    size_t from = first > cursor->next + LOOK_BACK_BURSTS ? first - LOOK_BACK_BURSTS : cursor->next;
    if (phase->clean[run] && count_alike(sample, from, first, phase) > MAX_SKIPPED) {
        phase->bursts[run] = NULL;
        phase->clean[run] = false;
    }
}

/* Moves the phase to the middle of its clean bursts. Returns their number. */
static size_t recentre(const struct phase_matcher *matcher, struct io_phase *phase)
{
    double gaps[SIGNATURE_MAX_RUNS], volumes[SIGNATURE_MAX_RUNS];
    size_t count = 0;

    for (size_t run = 0; run < matcher->set->count; run++) {
        match(matcher, run, phase);
        if (phase->clean[run]) {
            gaps[count] = phase->bursts[run]->start_s - matcher->cursors[run].end_s;
            volumes[count++] = phase->bursts[run]->bytes;
        }
    }
    if (count > 0) {
        phase->gap_s = fmax(0, median_of(gaps, count));
        phase->bytes = median_of(volumes, count);
    }
    return count;
}

static bool has_known_volume(const struct phase_matcher *matcher, const struct io_phase *phase)
{
    const struct phase_sequence *earlier = matcher->earlier;

    for (size_t k = 0; earlier && k < earlier->count; k++)
        if (earlier->phases[k].support >= matcher->min_support &&
            is_near(earlier->phases[k].bytes, phase->bytes, VOLUME_RATIO))
            return true;
    return false;
}

/* The chance that `clean` runs or more would show such a burst at one time after their start, if
 * the bursts had nothing to do with the runs. Later phases prove little: any periodic neighbour
 * keeps its period once a sequence has fallen in with it. */
static double chance_of_start(const struct sample_set *set, const struct io_phase *phase,
                              size_t clean)
{
    double window_s = 2 * sequence_tolerance_s(phase->gap_s, set->step_s);
    double at_least[SIGNATURE_MAX_RUNS + 1] = {1};

    for (size_t run = 0; run < set->count; run++) {
        const struct run_sample *sample = &set->items[run];
        double count = (double)count_alike(sample, 0, sample->burst_count, phase);
        double chance = fmin(1, count * window_s / sample->duration_s);

        for (size_t n = clean; n > 0; n--)
            at_least[n] += chance * (at_least[n - 1] - at_least[n]);
    }
    return at_least[clean] * (1 + phase->gap_s / window_s);
}

/* Whether the runs bear a phase out. Fills it in. */
static bool is_supported(const struct phase_matcher *matcher, struct io_phase *phase)
{
    const struct sample_set *set = matcher->set;
    bool usual = is_near((double)phase->osts, matcher->osts, FOOTPRINT_RATIO);
    double going = 0, on_time = 0;

    if (phase->bytes < matcher->min_bytes || !(usual || matcher->any_footprint) ||
        recentre(matcher, phase) < 2)
        return false;

    double clean = (double)recentre(matcher, phase);
    for (size_t run = 0; run < set->count; run++) {
        on_time += phase->bursts[run] != NULL;
        going += phase->bursts[run] ||
                 matcher->cursors[run].end_s + phase->gap_s < set->items[run].duration_s;
    }
    if (clean < 2 || 2 * going < (double)set->count)
        return false;
    phase->support = (clean + on_time) / going;
    if (!(usual && phase->support >= KNOWN_VOLUME_SUPPORT && has_known_volume(matcher, phase)) &&
        (clean < SIGNATURE_MIN_RUNS ||
         phase->support < (usual ? matcher->min_support : UNUSUAL_SUPPORT)))
        return false;
    return matcher->sequence.count > 0 || chance_of_start(set, phase, (size_t)clean) <= MAX_CHANCE;
}

/* Proposes the untried burst with the shortest silence before it. False if there is none. */
static bool propose(const struct phase_matcher *matcher, size_t *tried, struct io_phase *phase)
{
    size_t chosen = SIGNATURE_MAX_RUNS;

    *phase = (struct io_phase){.gap_s = INFINITY};
    for (size_t run = 0; run < matcher->set->count; run++) {
        const struct run_sample *sample = &matcher->set->items[run];
        size_t next = matcher->cursors[run].next + tried[run];

        if (next >= sample->burst_count)
            continue;

        const struct ost_burst *burst = &sample->bursts[next];
        double gap_s = fmax(0, burst->start_s - matcher->cursors[run].end_s);
        if (gap_s < phase->gap_s) {
            *phase = (struct io_phase){.gap_s = gap_s, .bytes = burst->bytes, .osts = burst->osts};
            chosen = run;
        }
    }
    if (chosen == SIGNATURE_MAX_RUNS)
        return false;
    tried[chosen]++;
    return true;
}

/* The earliest phase that holds, or a better one at about the same time. */
static bool find_phase(const struct phase_matcher *matcher, struct io_phase *best)
{
    size_t tried[SIGNATURE_MAX_RUNS] = {0};
    double most = 0, until_s = INFINITY;
    struct io_phase phase;

    while (propose(matcher, tried, &phase) && phase.gap_s <= until_s) {
        if (!is_supported(matcher, &phase) || phase.support <= most)
            continue;
        if (most == 0)
            until_s = phase.gap_s + 2 * sequence_tolerance_s(phase.gap_s, matcher->set->step_s);
        most = phase.support;
        *best = phase;
    }
    return most > 0;
}

static void move_cursor(struct phase_matcher *matcher, size_t run, const struct io_phase *phase)
{
    const struct run_sample *sample = &matcher->set->items[run];
    const struct ost_burst *burst = phase->bursts[run];
    struct run_cursor *cursor = &matcher->cursors[run];
    double duration_s = phase_duration_s(phase);
    double doubt_s = sequence_tolerance_s(phase->gap_s, matcher->set->step_s) / 2;

    if (phase->clean[run]) {
        *cursor = (struct run_cursor){burst->end_s, 0, 0, burst - sample->bursts + 1};
    } else {
        cursor->end_s += phase->gap_s + duration_s;
        cursor->early_s = hypot(cursor->early_s, doubt_s);
        cursor->late_s = hypot(cursor->late_s, doubt_s + (MAX_SLOWDOWN - 1) * duration_s);
    }
    while (cursor->next < sample->burst_count &&
           sample->bursts[cursor->next].start_s < cursor->end_s)
        cursor->next++;
}

/* Release matcher->sequence after a failure too. */
static int match_all(struct phase_matcher *matcher)
{
    struct phase_sequence *sequence = &matcher->sequence;
    struct io_phase phase = {0};

    while (find_phase(matcher, &phase)) {
        if (ARRAY_RESERVE(sequence->phases, sequence->capacity, sequence->count + 1) < 0)
            return -1;
        sequence->phases[sequence->count++] = phase;
        matcher->support += phase.support;
        matcher->weight += sqrt(phase.bytes) * (phase.support - SEQUENCE_SUPPORT);
        for (size_t run = 0; run < matcher->set->count; run++)
            move_cursor(matcher, run, &phase);
    }
    return 0;
}

static bool is_beyond_chance(const struct phase_matcher *matcher)
{
    return matcher->support >=
           SEQUENCE_SUPPORT * (double)matcher->sequence.count + SHORT_SEQUENCE_SUPPORT;
}

/* Follows again, knowing the application's volumes. */
static int match_again(struct phase_matcher *matcher)
{
    struct phase_sequence earlier = matcher->sequence;

    *matcher = (struct phase_matcher){.set = matcher->set,
                                      .osts = matcher->osts,
                                      .min_support = SUPPORT,
                                      .any_footprint = true,
                                      .earlier = &earlier};
    for (size_t k = 0; k < earlier.count; k++) {
        const struct io_phase *phase = &earlier.phases[k];

        matcher->min_bytes = fmax(matcher->min_bytes, MIN_VOLUME_SHARE * phase->bytes);
        matcher->min_support = fmax(matcher->min_support, MIN_SUPPORT_SHARE * phase->support);
    }

    int rc = match_all(matcher);
    matcher->earlier = NULL;
    free(earlier.phases);
    return rc;
}

/* Tries each footprint, and keeps the sequence that explains most bytes. */
int sequence_find(struct phase_sequence *sequence, const struct sample_set *set)
{
    struct phase_matcher best = {0};
    int rc = 0;

    for (size_t osts = set->osts; rc == 0 && osts > 0; osts = (size_t)(osts / FOOTPRINT_RATIO)) {
        struct phase_matcher matcher = {.set = set, .osts = (double)osts, .min_support = SUPPORT};

        rc = match_all(&matcher);
        if (rc == 0 && matcher.sequence.count > 0)
            rc = match_again(&matcher);

        bool better = is_beyond_chance(&matcher) && matcher.weight > best.weight;
        free(better ? best.sequence.phases : matcher.sequence.phases);
        if (better)
            best = matcher;
    }
    *sequence = best.sequence;
    return rc;
}
