/* Follows the bursts that recur from run to run, each from the end of the one before. */
#include "miner/signature/chain.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

#include "common/array.h"
#include "miner/math/median.h"

#define GAP_TOLERANCE 0.055
#define VOLUME_RATIO 1.15     /* between two flows that are alike */
#define FOOTPRINT_RATIO 1.2   /* likewise, and between the footprints that are tried */
#define MAX_SLOWDOWN 2        /* allowed for a burst that could not be seen */
#define MIN_VOLUME_SHARE 0.03 /* of the largest burst; smaller ones cannot be told from noise */

/* Of the runs still going: those with a clean flow, plus those with any flow of the footprint on
 * time. A burst with an unusual footprint needs more, and one with a volume seen before less. */
#define SUPPORT 0.8
#define UNUSUAL_SUPPORT 1.4
#define FAMILIAR_SUPPORT 0.5
#define MIN_SUPPORT_SHARE 0.65 /* of the best link's */
/* Chance gives a few weak links. This is the least mean support of a long chain; a short one needs
 * up to this much more. */
#define CHAIN_SUPPORT 0.95
#define SHORT_CHAIN_SUPPORT 0.6
#define MAX_CHANCE 0.01 /* of the first link */

/* Flows like this one that a run had just before, and that were not the application's, show a
 * neighbour's train. */
#define MAX_SKIPPED 1
#define LOOK_BACK_FLOWS 256

/* Where a run's last burst ended. */
struct anchor {
    double end_s;
    double early_s, late_s; /* how far off that may be */
    size_t next;            /* the first flow after it */
};

struct follower {
    const struct sample_set *set;
    double osts;      /* the footprint that is tried */
    double min_bytes; /* these two: of a link */
    double min_support;
    bool any_footprint;          /* links may have another */
    const struct chain *earlier; /* an earlier attempt, for its volumes */
    struct chain chain;
    double support; /* summed over the links */
    double weight;  /* the same in bytes, beyond what chance gives */
    struct anchor anchors[SIGNATURE_MAX_RUNS];
};

double chain_tolerance_s(double gap_s, double step_s)
{
    return 0.6 * step_s + GAP_TOLERANCE * gap_s;
}

double link_duration_s(const struct link *link)
{
    double lengths[SIGNATURE_MAX_RUNS];
    size_t count = 0;

    for (size_t run = 0; run < SIGNATURE_MAX_RUNS; run++)
        if (link->clean[run])
            lengths[count++] = link->flows[run]->end_s - link->flows[run]->start_s;
    return gsl_stats_select(lengths, 1, count, count / 4);
}

static bool is_near(double a, double b, double ratio)
{
    return a <= b * ratio && b <= a * ratio;
}

/* The first flow that may start at `time_s` or later. */
static size_t first_flow_from(const struct run_sample *sample, double time_s, double step_s)
{
    size_t low = 0, high = sample->flow_count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (sample->flows[middle].first_cell_s + step_s < time_s)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The flows in [from, to) with the link's volume and footprint, each burst counted once. */
static size_t count_alike(const struct run_sample *sample, size_t from, size_t to,
                          const struct link *link)
{
    double free_from_s = -INFINITY;
    size_t count = 0;

    for (size_t i = from; i < to; i++) {
        const struct flow *flow = &sample->flows[i];

        if (flow->start_s >= free_from_s && is_near(flow->bytes, link->bytes, VOLUME_RATIO) &&
            is_near((double)flow->osts, (double)link->osts, FOOTPRINT_RATIO)) {
            free_from_s = flow->end_s;
            count++;
        }
    }
    return count;
}

/* Takes the run's flow that best fits the link in time and volume. */
static void match(const struct follower *follower, size_t run, struct link *link)
{
    const struct run_sample *sample = &follower->set->items[run];
    const struct anchor *anchor = &follower->anchors[run];
    double step_s = follower->set->step_s, due_s = anchor->end_s + link->gap_s, least = INFINITY;
    double early_s = hypot(chain_tolerance_s(link->gap_s, step_s), anchor->early_s);
    double late_s = hypot(chain_tolerance_s(link->gap_s, step_s), anchor->late_s);
    size_t first = first_flow_from(sample, due_s - early_s, step_s);

    link->flows[run] = NULL;
    link->clean[run] = false;
    for (size_t i = first > anchor->next ? first : anchor->next;
         i < sample->flow_count && sample->flows[i].first_cell_s <= due_s + late_s; i++) {
        struct flow *flow = &sample->flows[i];
        double off = fmax((flow->start_s - due_s) / late_s, (due_s - flow->start_s) / early_s);

        if (off > 1 || !is_near((double)flow->osts, (double)link->osts, FOOTPRINT_RATIO))
            continue;

        double misfit = off + fmin(3, fabs(log(flow->bytes / link->bytes)) / log(VOLUME_RATIO));
        if (misfit < least) {
            least = misfit;
            link->flows[run] = flow;
            link->clean[run] = is_near(flow->bytes, link->bytes, VOLUME_RATIO);
        }
    }
    size_t from = first > anchor->next + LOOK_BACK_FLOWS ? first - LOOK_BACK_FLOWS : anchor->next;
    if (link->clean[run] && count_alike(sample, from, first, link) > MAX_SKIPPED) {
        link->flows[run] = NULL;
        link->clean[run] = false;
    }
}

/* Moves the link to the middle of its clean flows. Returns their number. */
static size_t recentre(const struct follower *follower, struct link *link)
{
    double gaps[SIGNATURE_MAX_RUNS], volumes[SIGNATURE_MAX_RUNS];
    size_t count = 0;

    for (size_t run = 0; run < follower->set->count; run++) {
        match(follower, run, link);
        if (link->clean[run]) {
            gaps[count] = link->flows[run]->start_s - follower->anchors[run].end_s;
            volumes[count++] = link->flows[run]->bytes;
        }
    }
    if (count > 0) {
        link->gap_s = fmax(0, median_of(gaps, count));
        link->bytes = median_of(volumes, count);
    }
    return count;
}

static bool is_familiar(const struct follower *follower, const struct link *link)
{
    const struct chain *earlier = follower->earlier;

    for (size_t k = 0; earlier && k < earlier->count; k++)
        if (earlier->links[k].support >= follower->min_support &&
            is_near(earlier->links[k].bytes, link->bytes, VOLUME_RATIO))
            return true;
    return false;
}

/* The chance that `clean` runs or more would show such a flow at one time after their start, if
 * the flows had nothing to do with the runs. Later links prove little: any periodic neighbour keeps
 * its period once a chain has fallen in with it. */
static double chance_of_start(const struct sample_set *set, const struct link *link, size_t clean)
{
    double window_s = 2 * chain_tolerance_s(link->gap_s, set->step_s);
    double at_least[SIGNATURE_MAX_RUNS + 1] = {1};

    for (size_t run = 0; run < set->count; run++) {
        const struct run_sample *sample = &set->items[run];
        double count = (double)count_alike(sample, 0, sample->flow_count, link);
        double chance = fmin(1, count * window_s / sample->duration_s);

        for (size_t n = clean; n > 0; n--)
            at_least[n] += chance * (at_least[n - 1] - at_least[n]);
    }
    return at_least[clean] * (1 + link->gap_s / window_s);
}

/* Whether the runs bear a link out. Fills it in. */
static bool holds(const struct follower *follower, struct link *link)
{
    const struct sample_set *set = follower->set;
    bool usual = is_near((double)link->osts, follower->osts, FOOTPRINT_RATIO);
    double going = 0, punctual = 0;

    if (link->bytes < follower->min_bytes || !(usual || follower->any_footprint) ||
        recentre(follower, link) < 2)
        return false;

    double clean = (double)recentre(follower, link);
    for (size_t run = 0; run < set->count; run++) {
        punctual += link->flows[run] != NULL;
        going += link->flows[run] ||
                 follower->anchors[run].end_s + link->gap_s < set->items[run].duration_s;
    }
    if (clean < 2 || 2 * going < (double)set->count)
        return false;
    link->support = (clean + punctual) / going;
    if (!(usual && link->support >= FAMILIAR_SUPPORT && is_familiar(follower, link)) &&
        (clean < SIGNATURE_MIN_RUNS ||
         link->support < (usual ? follower->min_support : UNUSUAL_SUPPORT)))
        return false;
    return follower->chain.count > 0 || chance_of_start(set, link, (size_t)clean) <= MAX_CHANCE;
}

/* Proposes the untried flow with the shortest silence before it. False if there is none. */
static bool propose(const struct follower *follower, size_t *tried, struct link *link)
{
    size_t chosen = SIGNATURE_MAX_RUNS;

    *link = (struct link){.gap_s = INFINITY};
    for (size_t run = 0; run < follower->set->count; run++) {
        const struct run_sample *sample = &follower->set->items[run];
        size_t next = follower->anchors[run].next + tried[run];

        if (next >= sample->flow_count)
            continue;

        const struct flow *flow = &sample->flows[next];
        double gap_s = fmax(0, flow->start_s - follower->anchors[run].end_s);
        if (gap_s < link->gap_s) {
            *link = (struct link){.gap_s = gap_s, .bytes = flow->bytes, .osts = flow->osts};
            chosen = run;
        }
    }
    if (chosen == SIGNATURE_MAX_RUNS)
        return false;
    tried[chosen]++;
    return true;
}

/* The earliest link that holds, or a better one at about the same time. */
static bool find_link(const struct follower *follower, struct link *best)
{
    size_t tried[SIGNATURE_MAX_RUNS] = {0};
    double most = 0, until_s = INFINITY;
    struct link link;

    while (propose(follower, tried, &link) && link.gap_s <= until_s) {
        if (!holds(follower, &link) || link.support <= most)
            continue;
        if (most == 0)
            until_s = link.gap_s + 2 * chain_tolerance_s(link.gap_s, follower->set->step_s);
        most = link.support;
        *best = link;
    }
    return most > 0;
}

static void move_anchor(struct follower *follower, size_t run, const struct link *link)
{
    const struct run_sample *sample = &follower->set->items[run];
    const struct flow *flow = link->flows[run];
    struct anchor *anchor = &follower->anchors[run];
    double duration_s = link_duration_s(link);
    double doubt_s = chain_tolerance_s(link->gap_s, follower->set->step_s) / 2;

    if (link->clean[run]) {
        *anchor = (struct anchor){flow->end_s, 0, 0, flow - sample->flows + 1};
    } else {
        anchor->end_s += link->gap_s + duration_s;
        anchor->early_s = hypot(anchor->early_s, doubt_s);
        anchor->late_s = hypot(anchor->late_s, doubt_s + (MAX_SLOWDOWN - 1) * duration_s);
    }
    while (anchor->next < sample->flow_count && sample->flows[anchor->next].start_s < anchor->end_s)
        anchor->next++;
}

/* Release follower->chain after a failure too. */
static int follow(struct follower *follower)
{
    struct chain *chain = &follower->chain;
    struct link link = {0};

    while (find_link(follower, &link)) {
        if (ARRAY_RESERVE(chain->links, chain->capacity, chain->count + 1) < 0)
            return -1;
        chain->links[chain->count++] = link;
        follower->support += link.support;
        follower->weight += sqrt(link.bytes) * (link.support - CHAIN_SUPPORT);
        for (size_t run = 0; run < follower->set->count; run++)
            move_anchor(follower, run, &link);
    }
    return 0;
}

static bool is_beyond_chance(const struct follower *follower)
{
    return follower->support >= CHAIN_SUPPORT * (double)follower->chain.count + SHORT_CHAIN_SUPPORT;
}

/* Follows again, knowing the application's volumes. */
static int refollow(struct follower *follower)
{
    struct chain earlier = follower->chain;

    *follower = (struct follower){.set = follower->set,
                                  .osts = follower->osts,
                                  .min_support = SUPPORT,
                                  .any_footprint = true,
                                  .earlier = &earlier};
    for (size_t k = 0; k < earlier.count; k++) {
        const struct link *link = &earlier.links[k];

        follower->min_bytes = fmax(follower->min_bytes, MIN_VOLUME_SHARE * link->bytes);
        follower->min_support = fmax(follower->min_support, MIN_SUPPORT_SHARE * link->support);
    }

    int rc = follow(follower);
    follower->earlier = NULL;
    free(earlier.links);
    return rc;
}

/* Tries each footprint, and keeps the chain that explains most bytes. */
int chain_follow(struct chain *chain, const struct sample_set *set)
{
    struct follower best = {0};
    int rc = 0;

    for (size_t osts = set->osts; rc == 0 && osts > 0; osts = (size_t)(osts / FOOTPRINT_RATIO)) {
        struct follower follower = {.set = set, .osts = (double)osts, .min_support = SUPPORT};

        rc = follow(&follower);
        if (rc == 0 && follower.chain.count > 0)
            rc = refollow(&follower);

        bool better = is_beyond_chance(&follower) && follower.weight > best.weight;
        free(better ? best.chain.links : follower.chain.links);
        if (better)
            best = follower;
    }
    *chain = best.chain;
    return rc;
}
