/* Resolves conflicts between candidates on the same events: the one that explains most takes them,
 * and a tie takes none.
 */
#include "miner/attribution/conflicts.h"

#include <math.h>
#include <stdlib.h>

#include "common/array.h"
#include "miner/method.h"

#define SHARED_SHARE 0.34 /* of its members: a candidate that shares more is in conflict */
#define DECISIVE_BURSTS 3
#define DECISIVE_SHARE 0.05
#define ONSET_SHARE 0.03 /* of the period */
#define SAME_PERIOD 0.08
#define SAME_FOOTPRINT 0.15
#define DUPLICATE_SHARE 0.3
#define OVERLAP_SHARE 0.7
#define FULL_OVERLAP_SHARE 0.95
#define OVERLAP_LENGTH 4 /* times as long: a longer run overlaps everything */
#define HARMONIC_TOLERANCE 0.03
#define MAX_MULTIPLE 12
#define VARIANT_SHARE 0.35 /* of the members, for a cleaner reading of the same train */

/* The chance that a candidate must stay below in the first rounds. */
static const double early_chances[] = {1e-10, 1e-7};

struct conflict_round {
    struct app_candidates *entries;
    size_t entry_count;
    struct events *events;
    size_t number;
    struct candidate **candidates; /* best first */
    size_t count;
    bool changed;
};

int candidate_list_take(struct candidate_list *list, struct candidate *candidate)
{
    struct candidate *items = reallocarray(list->items, list->count + 1, sizeof *candidate);

    if (!items)
        return -1;
    list->items = items;
    items[list->count++] = *candidate;
    candidate->members = (struct selection){0};
    return 0;
}

void candidate_list_release(struct candidate_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].members.items);
    free(list->items);
    *list = (struct candidate_list){0};
}

static bool is_closer(const struct candidate *a, const struct candidate *b)
{
    if (a->outcome != b->outcome)
        return a->outcome > b->outcome;
    return a->runs[PRESENCE_SHOWN] + a->runs[PRESENCE_OUTLASTS] >
           b->runs[PRESENCE_SHOWN] + b->runs[PRESENCE_OUTLASTS];
}

void candidate_reject(struct app_candidates *entry, struct candidate *candidate)
{
    free(candidate->members.items);
    candidate->members = (struct selection){0};
    /* It only serves the explanation, so running out of memory here is no failure. */
    if (!entry->closest)
        entry->closest = calloc(1, sizeof *entry->closest);
    if (entry->closest && is_closer(candidate, entry->closest))
        *entry->closest = *candidate;
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = *(struct candidate *const *)left,
                           *b = *(struct candidate *const *)right;

    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    if (a->app != b->app)
        return a->app < b->app ? -1 : 1;
    return (a > b) - (a < b);
}

static bool have_same_period(const struct candidate *a, const struct candidate *b)
{
    return a->shape.kind == b->shape.kind &&
           fabs(a->period_s - b->period_s) <= SAME_PERIOD * a->period_s;
}

static bool lies_within(const struct candidate *candidate, const struct app_runs *app, double share)
{
    const struct selection *members = &candidate->members;
    double longest_s = OVERLAP_LENGTH * candidate->shown_s / candidate->runs[PRESENCE_SHOWN];
    size_t outside = 0, most = (size_t)((1 - share) * (double)members->count);

    for (size_t i = 0; i < members->count && outside <= most; i++) {
        const struct run *run = run_at(app, members->items[i]->start_s);

        outside += !run || run->end_s - run->start_s > longest_s;
    }
    return outside <= most;
}

/* One that has lost to a third may still be the owner. And collisions give a train several shapes,
 * so within the other's runs its period is enough. */
static bool in_conflict(const struct conflict_round *round, const struct candidate *candidate,
                        const struct candidate *other)
{
    const struct selection *a = &candidate->members, *b = &other->members;
    size_t shared = 0;

    if (candidate->app == other->app || !have_same_period(candidate, other) ||
        (other->outcome != OUTCOME_PLAUSIBLE && other->outcome != OUTCOME_LOST))
        return false;
    if (candidate->period_s > 0 &&
        lies_within(candidate, round->entries[other->app].app, FULL_OVERLAP_SHARE))
        return true;
    for (size_t i = 0, j = 0; i < a->count; i++) {
        while (j < b->count && b->items[j] < a->items[i])
            j++;
        shared += j < b->count && b->items[j] == a->items[i];
    }
    return (double)shared > SHARED_SHARE * (double)a->count;
}

/* A job that computes and then writes has its first burst one silence after its start. */
static bool starts_after_one_gap(const struct candidate *candidate)
{
    return candidate->period_s > 0 &&
           fabs(candidate->onset_s + candidate->shape.length_s - candidate->period_s) <=
               ONSET_SHARE * candidate->period_s + candidate->shape.step_s;
}

/* Bursts that all lie in the other's runs are candidates of the other as well. If it has fewer,
 * that is an accident of which runs were obscured, unless its runs plainly lack some. */
static bool leads_by_chance(const struct conflict_round *round, const struct candidate *leader,
                            const struct candidate *other)
{
    return other->missing < leader->missing + DECISIVE_BURSTS &&
           other->runs[PRESENCE_ABSENT] <= leader->runs[PRESENCE_ABSENT] + 1 &&
           lies_within(leader, round->entries[other->app].app, FULL_OVERLAP_SHARE);
}

/* Whether `a` is clearly the better of two candidates on much the same events. */
static bool is_better_than(const struct conflict_round *round, const struct candidate *a,
                           const struct candidate *b)
{
    double margin = fmax(DECISIVE_BURSTS * fmax(a->shape.footprint, b->shape.footprint),
                         DECISIVE_SHARE * fmax(a->score, b->score));

    if (fabs(a->score - b->score) >= margin &&
        !(a->score > b->score ? leads_by_chance(round, a, b) : leads_by_chance(round, b, a)))
        return a->score > b->score;
    if (starts_after_one_gap(a) != starts_after_one_gap(b))
        return starts_after_one_gap(a);
    return 3 * a->onset_spread_s + a->shape.step_s < b->onset_spread_s;
}

static void mark_lost(struct candidate *candidate, enum outcome outcome, size_t other)
{
    candidate->outcome = outcome;
    candidate->other = other;
}

/* False if earlier candidates have taken much of it. */
static bool is_still_free(struct candidate *candidate)
{
    size_t taken = 0, votes = 0;
    uint32_t leader = 0;

    for (size_t i = 0; i < candidate->members.count; i++) {
        uint32_t owner = candidate->members.items[i]->owner;

        if (owner == 0)
            continue;
        taken++;
        if (votes == 0)
            leader = owner;
        votes = owner == leader ? votes + 1 : votes - 1;
    }
    if ((double)taken <= SHARED_SHARE * (double)candidate->members.count)
        return true;
    mark_lost(candidate, leader - 1 == candidate->app ? OUTCOME_NONE : OUTCOME_LOST, leader - 1);
    return false;
}

/* Fragments and misreadings are neither so sure nor so complete. */
static bool is_conclusive(const struct candidate *candidate)
{
    return candidate->chance < early_chances[0] &&
           (int)candidate->members.count > candidate->hidden + candidate->missing;
}

static bool is_harmonic(const struct candidate *a, const struct candidate *b)
{
    double shorter_s = fmin(a->period_s, b->period_s), longer_s = fmax(a->period_s, b->period_s);
    double multiple = round(longer_s / shorter_s);

    return shorter_s > 0 && multiple <= MAX_MULTIPLE &&
           fabs(longer_s / shorter_s / multiple - 1) < HARMONIC_TOLERANCE;
}

/* Whether, at most of the candidate's bursts, `inner` starts after `outer` and ends before it. */
static bool runs_inside(const struct app_runs *inner, const struct app_runs *outer,
                        const struct candidate *candidate)
{
    size_t inside = 0;

    for (size_t i = 0; i < candidate->members.count; i++) {
        const struct run *a = run_at(inner, candidate->members.items[i]->start_s);
        const struct run *b = run_at(outer, candidate->members.items[i]->start_s);

        inside += a && b && a->start_s > b->start_s && a->end_s < b->end_s;
    }
    return (double)inside > OVERLAP_SHARE * (double)candidate->members.count;
}

/* Whether the candidate's bursts come while one other application runs, and that is suspect: what
 * its known bursts left behind recurs by no chance at all, or these go on outside the candidate's
 * runs. */
static bool overlaps_other_app(const struct conflict_round *round,
                               const struct candidate *candidate, size_t *other_app)
{
    for (*other_app = 0; *other_app < round->entry_count; ++*other_app) {
        const struct app_candidates *other = &round->entries[*other_app];
        bool is_known =
            other->accepted.count > 0 && other->accepted.items->shape.kind == candidate->shape.kind;

        if (*other_app != candidate->app && (is_known || candidate->runs[PRESENCE_OUTLASTS] > 0) &&
            lies_within(candidate, other->app, is_known ? OVERLAP_SHARE : FULL_OVERLAP_SHARE) &&
            (is_known || !runs_inside(other->app, round->entries[candidate->app].app, candidate)))
            return true;
    }
    return false;
}

/* Whether a second train is only the first one's bursts, as collisions left them. A rarer size of
 * burst is in phase with the first one too, but is seen whole more often than not. */
static bool is_duplicate(const struct candidate *candidate, const struct candidate *accepted)
{
    return candidate->shape.kind == accepted->shape.kind &&
           train_share_in_phase(accepted, candidate) > DUPLICATE_SHARE &&
           !(candidate->period_s > 1.5 * accepted->period_s && candidate->shape.strict &&
             (int)candidate->members.count > candidate->hidden);
}

/* Another size of burst, a harmonic of the first and on as many OSTs, needs little more proof. Any
 * other second train needs much. An application gains one of a kind in a round. */
static bool is_sure(const struct conflict_round *round, const struct candidate *candidate)
{
    const struct candidate_list *accepted = &round->entries[candidate->app].accepted;
    const struct candidate *first = NULL;

    for (const struct candidate *own = accepted->items;
         own && own < accepted->items + accepted->count; own++) {
        if (own->io_kind != candidate->io_kind)
            continue;
        if (own->round == round->number || candidate->io_kind != IO_TRAIN ||
            is_duplicate(candidate, own))
            return false;
        first = first ? first : own;
    }
    if (!first)
        return candidate->confidence >= MINER_LEAST_CONFIDENCE &&
               (round->number >= ARRAY_LENGTH(early_chances) ||
                candidate->chance < early_chances[round->number]);
    if (fabs(candidate->shape.footprint / first->shape.footprint - 1) < SAME_FOOTPRINT &&
        is_harmonic(first, candidate))
        return true;
    return is_conclusive(candidate);
}

/* Collisions only add bytes and hide OSTs, so of two readings of a train the smaller is right. */
static struct candidate *least_distorted(const struct conflict_round *round,
                                         struct candidate *candidate)
{
    const struct candidate_list *proposed = &round->entries[candidate->app].proposed;
    struct candidate *best = candidate;

    for (struct candidate *other = proposed->items; other < proposed->items + proposed->count;
         other++)
        if (other->outcome == OUTCOME_PLAUSIBLE && candidate->period_s > 0 &&
            have_same_period(candidate, other) &&
            1.07 * other->shape.ost_size < best->shape.ost_size &&
            1.7 * other->shape.ost_size > candidate->shape.ost_size &&
            other->shape.footprint >= candidate->shape.footprint &&
            (double)other->members.count >= VARIANT_SHARE * (double)candidate->members.count)
            best = other;
    best->confidence = fmax(best->confidence, candidate->confidence);
    return best;
}

/* Takes what collisions made of the burst that was due at `time_s`. */
static void take_fragments(struct event_list *list, const struct candidate *candidate,
                           double time_s, double within_s)
{
    EVENTS_EACH(event, list, time_s - within_s, time_s + within_s)
        if (event->owner == 0 && shape_may_be_fragment(&candidate->shape, event))
            list->items[event - list->items].owner = (uint32_t)candidate->app + 1;
}

static void take_events(struct conflict_round *round, const struct candidate *candidate)
{
    struct event_list *list = &round->events->of[candidate->shape.kind];
    const struct selection *members = &candidate->members;

    for (size_t i = 0; i < members->count; i++) {
        double time_s = members->items[i]->start_s;

        list->items[members->items[i] - list->items].owner = (uint32_t)candidate->app + 1;
        take_fragments(list, candidate, time_s, candidate->shape.step_s);
        if (i + 1 == members->count || candidate->period_s == 0)
            continue;

        double gap_s = members->items[i + 1]->start_s - time_s;
        int periods = (int)(gap_s / candidate->period_s + 0.3);

        for (int k = 1; k < periods && periods <= MAX_MULTIPLE; k++)
            take_fragments(list, candidate, time_s + gap_s * k / periods,
                           train_tolerance_s(candidate, 1));
    }
    round->changed = true;
}

static int resolve(struct conflict_round *round, struct candidate *candidate)
{
    struct candidate *tied = NULL;
    size_t other_app;

    if (candidate->outcome != OUTCOME_PLAUSIBLE || !is_still_free(candidate) ||
        !is_sure(round, candidate))
        return 0;
    if (!is_conclusive(candidate) && overlaps_other_app(round, candidate, &other_app)) {
        mark_lost(candidate, OUTCOME_LOST, other_app);
        return 0;
    }
    for (size_t i = 0; i < round->count; i++) {
        struct candidate *other = round->candidates[i];

        if (!in_conflict(round, candidate, other) || is_better_than(round, candidate, other))
            continue;
        if (is_better_than(round, other, candidate)) {
            mark_lost(candidate, OUTCOME_LOST, other->app);
            return 0;
        }
        tied = other;
    }
    if (tied) {
        mark_lost(candidate, OUTCOME_AMBIGUOUS, tied->app);
        mark_lost(tied, OUTCOME_AMBIGUOUS, candidate->app);
        take_events(round, candidate);
        return 0;
    }

    struct candidate *best_variant = least_distorted(round, candidate);

    take_events(round, candidate);
    take_events(round, best_variant);
    candidate->outcome = OUTCOME_NONE;
    best_variant->outcome = OUTCOME_ACCEPTED;
    best_variant->round = round->number;
    return candidate_list_take(&round->entries[candidate->app].accepted, best_variant);
}

/* Candidates that were not sure enough are proposed again in the next round, on what is left. */
static void close_round(struct app_candidates *entry, size_t number)
{
    entry->finished = entry->proposed.count == 0 && number >= ARRAY_LENGTH(early_chances);
    for (size_t i = 0; i < entry->proposed.count; i++) {
        struct candidate *candidate = &entry->proposed.items[i];

        if (candidate->outcome == OUTCOME_PLAUSIBLE && is_still_free(candidate))
            candidate->outcome = OUTCOME_CHANCE;
        if (candidate->outcome != OUTCOME_ACCEPTED)
            candidate_reject(entry, candidate);
    }
    candidate_list_release(&entry->proposed);
}

int conflicts_resolve(struct app_candidates *entries, size_t count, struct events *events,
                      int number, struct error *err)
{
    struct conflict_round round = {
        .entries = entries, .entry_count = count, .events = events, .number = (size_t)number};
    size_t total = 0;
    int status = 0;

    for (size_t app = 0; app < count; app++)
        total += entries[app].proposed.count;
    if (!(round.candidates = calloc(total + 1, sizeof(struct candidate *))))
        return error_no_memory(err);
    for (size_t app = 0; app < count; app++)
        for (size_t i = 0; i < entries[app].proposed.count; i++)
            round.candidates[round.count++] = &entries[app].proposed.items[i];
    qsort(round.candidates, total, sizeof(struct candidate *), compare_candidates);
    for (size_t i = 0; i < total && status == 0; i++)
        status = resolve(&round, round.candidates[i]);
    free(round.candidates);
    for (size_t app = 0; app < count; app++)
        close_round(&entries[app], round.number);
    if (status < 0)
        return error_no_memory(err);
    return round.changed || (total > 0 && round.number < ARRAY_LENGTH(early_chances));
}
