/* Settles claims on the same events: the one that explains most takes them, and a tie takes none.
 */
#include <math.h>
#include <stdlib.h>

#include "miner/attribution/claim.h"

#define SHARED_SHARE 0.34 /* of its members: a claim that has lost more is not its own */
#define DECISIVE_BURSTS 3
#define DECISIVE_SHARE 0.05
#define ONSET_SHARE 0.03 /* of the period */

/* A strict shape is preferred unless the loose one explains clearly more. */
static double merit(const struct claim *claim)
{
    return ((double)claim->members.count - claim->missing) * (claim->shape.strict ? 1.25 : 1);
}

static int compare_claims(const void *left, const void *right)
{
    const struct claim *a = left, *b = right;

    if (merit(a) != merit(b))
        return merit(a) > merit(b) ? -1 : 1;
    if (a->app != b->app)
        return a->app < b->app ? -1 : 1;
    if (a->shape.kind != b->shape.kind)
        return a->shape.kind - b->shape.kind;
    return (a->shape.ost_size > b->shape.ost_size) - (a->shape.ost_size < b->shape.ost_size);
}

/* A job that computes and then writes has its first burst one silence after its start. */
static bool starts_on_the_beat(const struct claim *claim)
{
    return claim->period_s > 0 && fabs(claim->onset_s + claim->shape.length_s - claim->period_s) <=
                                      ONSET_SHARE * claim->period_s + claim->shape.step_s;
}

static bool starts_more_steadily(const struct claim *a, const struct claim *b)
{
    return 3 * a->onset_spread_s + a->shape.step_s < b->onset_spread_s;
}

/* Of two claims on much the same events, the one that is clearly right, or NULL. `better` has at
 * least the merit of `other`. */
static struct claim *decide(struct claim *better, struct claim *other)
{
    if (merit(better) - merit(other) >= fmax(DECISIVE_BURSTS, DECISIVE_SHARE * merit(better)))
        return better;
    if (starts_on_the_beat(better) != starts_on_the_beat(other))
        return starts_on_the_beat(better) ? better : other;
    if (starts_more_steadily(better, other))
        return better;
    return starts_more_steadily(other, better) ? other : NULL;
}

/* The claim that holds most of the members of `claim`, if enough of them are held at all. */
static struct claim *find_holder(const struct claim *claim, struct claim *const *holders,
                                 const struct event *first)
{
    struct claim *leader = NULL;
    size_t held = 0, votes = 0;

    for (size_t i = 0; i < claim->members.count; i++) {
        struct claim *holder = holders[claim->members.items[i] - first];

        if (!holder)
            continue;
        held++;
        if (votes == 0)
            leader = holder;
        votes = holder == leader ? votes + 1 : votes - 1;
    }
    return (double)held > SHARED_SHARE * (double)claim->members.count ? leader : NULL;
}

static void defeat(struct claim *claim, enum verdict verdict, const struct claim *rival)
{
    claim->verdict = verdict;
    claim->rival = rival->app;
}

static void settle(struct claim *claim, struct claim **holders, const struct event *first)
{
    struct claim *holder = find_holder(claim, holders, first);

    if (holder && holder->app == claim->app) {
        claim->verdict = VERDICT_NONE;
        return;
    }
    if (holder) {
        struct claim *winner = decide(holder, claim);

        if (winner != holder)
            defeat(holder, winner ? VERDICT_LOST : VERDICT_AMBIGUOUS, claim);
        if (winner != claim) {
            defeat(claim, winner ? VERDICT_LOST : VERDICT_AMBIGUOUS, holder);
            return;
        }
    }
    for (size_t i = 0; i < claim->members.count; i++) {
        struct claim **place = &holders[claim->members.items[i] - first];

        if (!*place || *place == holder)
            *place = claim;
    }
}

int claims_contest(struct claim *claims, size_t count, const struct events *events,
                   struct error *err)
{
    if (count > 1)
        qsort(claims, count, sizeof *claims, compare_claims);
    for (int kind = 0; kind < EVENT_FALL; kind++) {
        struct claim **holders = calloc(events->of[kind].count + 1, sizeof(struct claim *));

        if (!holders)
            return error_no_memory(err);
        for (size_t i = 0; i < count; i++)
            if (claims[i].verdict == VERDICT_UPHELD && claims[i].shape.kind == kind)
                settle(&claims[i], holders, events->of[kind].items);
        free(holders);
    }
    return 0;
}
