/* Settles claims on the same events: the one that explains most takes them, and a tie takes none.
 */
#include "miner/attribution/conflicts.h"

#include <math.h>
#include <stdlib.h>

#include "common/array.h"

#define LEAST_CONFIDENCE 0.99
#define SHARED_SHARE 0.34 /* of its members: a claim that shares more has a rival */
#define DECISIVE_BURSTS 3
#define DECISIVE_SHARE 0.05
#define ONSET_SHARE 0.03 /* of the period */
#define SAME_PERIOD 0.08
#define SAME_FOOTPRINT 0.15
#define ECHO_SHARE 0.3
#define COMPANY_SHARE 0.7
#define CLOSE_COMPANY_SHARE 0.95
#define COMPANY_LENGTH 4 /* times as long: a longer run is company to everything */
#define IN_TUNE 0.03
#define MAX_MULTIPLE 12
#define SIBLING_SHARE 0.35 /* of the members, for a cleaner reading of the same train */

/* The chance that a claim must stay below in the first rounds. */
static const double early_chances[] = {1e-10, 1e-7};

struct round {
    struct contestant *contestants;
    size_t contestant_count;
    struct events *events;
    size_t number;
    struct claim **claims; /* best first */
    size_t count;
    bool changed;
};

int claim_list_take(struct claim_list *list, struct claim *claim)
{
    struct claim *items = reallocarray(list->items, list->count + 1, sizeof *claim);

    if (!items)
        return -1;
    list->items = items;
    items[list->count++] = *claim;
    claim->members = (struct picks){0};
    return 0;
}

void claim_list_release(struct claim_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].members.items);
    free(list->items);
    *list = (struct claim_list){0};
}

static bool is_closer(const struct claim *a, const struct claim *b)
{
    if (a->verdict != b->verdict)
        return a->verdict > b->verdict;
    return a->runs[SIGHT_SHOWN] + a->runs[SIGHT_OUTLASTS] >
           b->runs[SIGHT_SHOWN] + b->runs[SIGHT_OUTLASTS];
}

void contestant_dismiss(struct contestant *contestant, struct claim *claim)
{
    free(claim->members.items);
    claim->members = (struct picks){0};
    if (is_closer(claim, &contestant->closest))
        contestant->closest = *claim;
}

static int compare_claims(const void *left, const void *right)
{
    const struct claim *a = *(struct claim *const *)left, *b = *(struct claim *const *)right;

    if (a->merit != b->merit)
        return a->merit > b->merit ? -1 : 1;
    if (a->app != b->app)
        return a->app < b->app ? -1 : 1;
    return (a > b) - (a < b);
}

static bool have_same_period(const struct claim *a, const struct claim *b)
{
    return a->shape.kind == b->shape.kind &&
           fabs(a->period_s - b->period_s) <= SAME_PERIOD * a->period_s;
}

static bool lies_within(const struct claim *claim, const struct app_runs *app, double share)
{
    const struct picks *members = &claim->members;
    double longest_s = COMPANY_LENGTH * claim->shown_s / claim->runs[SIGHT_SHOWN];
    size_t outside = 0, most = (size_t)((1 - share) * (double)members->count);

    for (size_t i = 0; i < members->count && outside <= most; i++) {
        const struct run *run = run_at(app, members->items[i]->start_s);

        outside += !run || run->end_s - run->start_s > longest_s;
    }
    return outside <= most;
}

/* One that has lost to a third may still be the owner. And collisions give a train several shapes,
 * so within the other's runs its period is enough. */
static bool are_rivals(const struct round *round, const struct claim *claim,
                       const struct claim *other)
{
    const struct picks *a = &claim->members, *b = &other->members;
    size_t shared = 0;

    if (claim->app == other->app || !have_same_period(claim, other) ||
        (other->verdict != VERDICT_PLAUSIBLE && other->verdict != VERDICT_LOST))
        return false;
    if (claim->period_s > 0 &&
        lies_within(claim, round->contestants[other->app].app, CLOSE_COMPANY_SHARE))
        return true;
    for (size_t i = 0, j = 0; i < a->count; i++) {
        while (j < b->count && b->items[j] < a->items[i])
            j++;
        shared += j < b->count && b->items[j] == a->items[i];
    }
    return (double)shared > SHARED_SHARE * (double)a->count;
}

/* A job that computes and then writes has its first burst one silence after its start. */
static bool starts_on_the_beat(const struct claim *claim)
{
    return claim->period_s > 0 && fabs(claim->onset_s + claim->shape.length_s - claim->period_s) <=
                                      ONSET_SHARE * claim->period_s + claim->shape.step_s;
}

/* Bursts that all lie in the other's runs are the other's to claim as well. If it has fewer, that
 * is the luck of which runs were obscured, unless its runs plainly lack some. */
static bool leads_by_luck(const struct round *round, const struct claim *leader,
                          const struct claim *other)
{
    return other->missing < leader->missing + DECISIVE_BURSTS &&
           other->runs[SIGHT_ABSENT] <= leader->runs[SIGHT_ABSENT] + 1 &&
           lies_within(leader, round->contestants[other->app].app, CLOSE_COMPANY_SHARE);
}

/* Whether `a` is clearly the better of two claims on much the same events. */
static bool beats(const struct round *round, const struct claim *a, const struct claim *b)
{
    double margin = fmax(DECISIVE_BURSTS * fmax(a->shape.footprint, b->shape.footprint),
                         DECISIVE_SHARE * fmax(a->merit, b->merit));

    if (fabs(a->merit - b->merit) >= margin &&
        !(a->merit > b->merit ? leads_by_luck(round, a, b) : leads_by_luck(round, b, a)))
        return a->merit > b->merit;
    if (starts_on_the_beat(a) != starts_on_the_beat(b))
        return starts_on_the_beat(a);
    return 3 * a->onset_spread_s + a->shape.step_s < b->onset_spread_s;
}

static void defeat(struct claim *claim, enum verdict verdict, size_t rival)
{
    claim->verdict = verdict;
    claim->rival = rival;
}

/* False if earlier claims have taken much of it. */
static bool is_still_free(struct claim *claim)
{
    size_t taken = 0, votes = 0;
    uint32_t leader = 0;

    for (size_t i = 0; i < claim->members.count; i++) {
        uint32_t owner = claim->members.items[i]->owner;

        if (owner == 0)
            continue;
        taken++;
        if (votes == 0)
            leader = owner;
        votes = owner == leader ? votes + 1 : votes - 1;
    }
    if ((double)taken <= SHARED_SHARE * (double)claim->members.count)
        return true;
    defeat(claim, leader - 1 == claim->app ? VERDICT_NONE : VERDICT_LOST, leader - 1);
    return false;
}

/* Remains and misreadings are neither so sure nor so complete. */
static bool is_compelling(const struct claim *claim)
{
    return claim->chance < early_chances[0] &&
           (int)claim->members.count > claim->hidden + claim->missing;
}

static bool is_in_tune(const struct claim *a, const struct claim *b)
{
    double shorter_s = fmin(a->period_s, b->period_s), longer_s = fmax(a->period_s, b->period_s);
    double multiple = round(longer_s / shorter_s);

    return shorter_s > 0 && multiple <= MAX_MULTIPLE &&
           fabs(longer_s / shorter_s / multiple - 1) < IN_TUNE;
}

/* Whether, at most of the claim's bursts, `inner` starts after `outer` and ends before it. */
static bool runs_inside(const struct app_runs *inner, const struct app_runs *outer,
                        const struct claim *claim)
{
    size_t inside = 0;

    for (size_t i = 0; i < claim->members.count; i++) {
        const struct run *a = run_at(inner, claim->members.items[i]->start_s);
        const struct run *b = run_at(outer, claim->members.items[i]->start_s);

        inside += a && b && a->start_s > b->start_s && a->end_s < b->end_s;
    }
    return (double)inside > COMPANY_SHARE * (double)claim->members.count;
}

/* Whether the claim's bursts come while one other application runs, and that is suspect: what its
 * known bursts left behind recurs by no chance at all, or these go on outside the claim's runs. */
static bool keeps_company(const struct round *round, const struct claim *claim, size_t *host)
{
    for (*host = 0; *host < round->contestant_count; ++*host) {
        const struct contestant *other = &round->contestants[*host];
        bool is_known = other->held.count > 0 && other->held.items->shape.kind == claim->shape.kind;

        if (*host != claim->app && (is_known || claim->runs[SIGHT_OUTLASTS] > 0) &&
            lies_within(claim, other->app, is_known ? COMPANY_SHARE : CLOSE_COMPANY_SHARE) &&
            (is_known || !runs_inside(other->app, round->contestants[claim->app].app, claim)))
            return true;
    }
    return false;
}

/* Whether a second train is only the first one's bursts, as collisions left them. A rarer size of
 * burst is on the first one's beat too, but is seen whole more often than not. */
static bool is_echo(const struct claim *claim, const struct claim *held)
{
    return claim->shape.kind == held->shape.kind && train_share_on_beat(held, claim) > ECHO_SHARE &&
           !(claim->period_s > 1.5 * held->period_s && claim->shape.strict &&
             (int)claim->members.count > claim->hidden);
}

/* Another size of burst, in tune with the first and on as many OSTs, needs little more proof. Any
 * other second train needs much. An application gains one of a kind in a round. */
static bool is_sure(const struct round *round, const struct claim *claim)
{
    const struct claim_list *held = &round->contestants[claim->app].held;
    const struct claim *first = NULL;

    for (const struct claim *own = held->items; own && own < held->items + held->count; own++) {
        if (own->habit != claim->habit)
            continue;
        if (own->round == round->number || claim->habit != HABIT_TRAIN || is_echo(claim, own))
            return false;
        first = first ? first : own;
    }
    if (!first)
        return claim->confidence >= LEAST_CONFIDENCE &&
               (round->number >= ARRAY_LENGTH(early_chances) ||
                claim->chance < early_chances[round->number]);
    if (fabs(claim->shape.footprint / first->shape.footprint - 1) < SAME_FOOTPRINT &&
        is_in_tune(first, claim))
        return true;
    return is_compelling(claim);
}

/* Collisions only add bytes and hide OSTs, so of two readings of a train the leaner is right. */
static struct claim *cleanest_reading(const struct round *round, struct claim *claim)
{
    const struct claim_list *filed = &round->contestants[claim->app].filed;
    struct claim *best = claim;

    for (struct claim *other = filed->items; other < filed->items + filed->count; other++)
        if (other->verdict == VERDICT_PLAUSIBLE && claim->period_s > 0 &&
            have_same_period(claim, other) && 1.07 * other->shape.ost_size < best->shape.ost_size &&
            1.7 * other->shape.ost_size > claim->shape.ost_size &&
            other->shape.footprint >= claim->shape.footprint &&
            (double)other->members.count >= SIBLING_SHARE * (double)claim->members.count)
            best = other;
    best->confidence = fmax(best->confidence, claim->confidence);
    return best;
}

/* Takes what collisions made of the burst that was due at `time_s`. */
static void take_remains(struct event_list *list, const struct claim *claim, double time_s,
                         double within_s)
{
    EVENTS_EACH(event, list, time_s - within_s, time_s + within_s)
        if (event->owner == 0 && shape_may_be_remains(&claim->shape, event))
            list->items[event - list->items].owner = (uint32_t)claim->app + 1;
}

static void take_events(struct round *round, const struct claim *claim)
{
    struct event_list *list = &round->events->of[claim->shape.kind];
    const struct picks *members = &claim->members;

    for (size_t i = 0; i < members->count; i++) {
        double time_s = members->items[i]->start_s;

        list->items[members->items[i] - list->items].owner = (uint32_t)claim->app + 1;
        take_remains(list, claim, time_s, claim->shape.step_s);
        if (i + 1 == members->count || claim->period_s == 0)
            continue;

        double gap_s = members->items[i + 1]->start_s - time_s;
        int periods = (int)(gap_s / claim->period_s + 0.3);

        for (int k = 1; k < periods && periods <= MAX_MULTIPLE; k++)
            take_remains(list, claim, time_s + gap_s * k / periods, train_tolerance_s(claim, 1));
    }
    round->changed = true;
}

static int settle(struct round *round, struct claim *claim)
{
    struct claim *tied = NULL;
    size_t host;

    if (claim->verdict != VERDICT_PLAUSIBLE || !is_still_free(claim) || !is_sure(round, claim))
        return 0;
    if (!is_compelling(claim) && keeps_company(round, claim, &host)) {
        defeat(claim, VERDICT_LOST, host);
        return 0;
    }
    for (size_t i = 0; i < round->count; i++) {
        struct claim *rival = round->claims[i];

        if (!are_rivals(round, claim, rival) || beats(round, claim, rival))
            continue;
        if (beats(round, rival, claim)) {
            defeat(claim, VERDICT_LOST, rival->app);
            return 0;
        }
        tied = rival;
    }
    if (tied) {
        defeat(claim, VERDICT_AMBIGUOUS, tied->app);
        defeat(tied, VERDICT_AMBIGUOUS, claim->app);
        take_events(round, claim);
        return 0;
    }

    struct claim *cleanest = cleanest_reading(round, claim);

    take_events(round, claim);
    take_events(round, cleanest);
    claim->verdict = VERDICT_NONE;
    cleanest->verdict = VERDICT_UPHELD;
    cleanest->round = round->number;
    return claim_list_take(&round->contestants[claim->app].held, cleanest);
}

/* Claims that were not sure enough are filed again in the next round, on what is left. */
static void close_round(struct contestant *contestant, size_t number)
{
    contestant->retired = contestant->filed.count == 0 && number >= ARRAY_LENGTH(early_chances);
    for (size_t i = 0; i < contestant->filed.count; i++) {
        struct claim *claim = &contestant->filed.items[i];

        if (claim->verdict == VERDICT_PLAUSIBLE && is_still_free(claim))
            claim->verdict = VERDICT_CHANCE;
        if (claim->verdict != VERDICT_UPHELD)
            contestant_dismiss(contestant, claim);
    }
    claim_list_release(&contestant->filed);
}

int contest_round(struct contestant *contestants, size_t count, struct events *events, int number,
                  struct error *err)
{
    struct round round = {.contestants = contestants,
                          .contestant_count = count,
                          .events = events,
                          .number = (size_t)number};
    size_t total = 0;
    int status = 0;

    for (size_t app = 0; app < count; app++)
        total += contestants[app].filed.count;
    if (!(round.claims = calloc(total + 1, sizeof(struct claim *))))
        return error_no_memory(err);
    for (size_t app = 0; app < count; app++)
        for (size_t i = 0; i < contestants[app].filed.count; i++)
            round.claims[round.count++] = &contestants[app].filed.items[i];
    qsort(round.claims, total, sizeof(struct claim *), compare_claims);
    for (size_t i = 0; i < total && status == 0; i++)
        status = settle(&round, round.claims[i]);
    free(round.claims);
    for (size_t app = 0; app < count; app++)
        close_round(&contestants[app], round.number);
    if (status < 0)
        return error_no_memory(err);
    return round.changed || (total > 0 && round.number < ARRAY_LENGTH(early_chances));
}
