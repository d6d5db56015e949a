/* Where in its period a job's bursts would meet those of the running jobs. */
#include "policy/rules/stagger.h"

#include <math.h>

/* The start times that are tried, over one period. */
#define SLOTS 32
/* Periods further apart than this share drift through each other within a run. */
#define SAME_PERIOD 0.01
/* No start can be timed more finely. */
#define SHORTEST_PERIOD_S 1.0
/* Bursts wander by about this share of the period, so they need that much room. */
#define WANDER 0.05
/* A job's timing is reckoned from its start, and is lost after this many periods. */
#define TRUSTED_PERIODS 12.0
/* Only so many are timed, the latest first. More leave no gap anyway. */
#define MAX_PEERS 32
/* A gap is as good as the best if it is within this share of meeting every burst by chance. */
#define GOOD_ENOUGH 0.1

/* Spreads `weight` over the slots as a triangle around `middle`. Lengths are in slots. */
static void add_triangle(double meetings[SLOTS], double middle, double half_width, double weight)
{
    double height = weight * SLOTS / half_width;
    int last = (int)(middle + SLOTS + half_width);

    for (int slot = (int)(middle + SLOTS - half_width) + 1; slot <= last; slot++)
        meetings[slot % SLOTS] += height * (1 - fabs(slot - SLOTS - middle) / half_width);
}

/* Returns the part of the rival's weight that is left to chance. */
static double add_peer(double meetings[SLOTS], const struct rival *rival, const struct flow *flow,
                       double now_s)
{
    double trust = 1 - fmax(0, now_s - rival->start_s) / rival->period_s / TRUSTED_PERIODS;
    double turns = (rival->beat_s - now_s - flow->lead_s) / rival->period_s;
    double half_width = (rival->burst_s + flow->burst_s) / 2 / flow->period_s + WANDER;

    add_triangle(meetings, SLOTS * (turns - floor(turns)), SLOTS * fmin(1, half_width),
                 trust * rival->crowd.bursty);
    return (1 - trust) * rival->crowd.bursty;
}

static bool is_peer(const struct rival *rival, const struct flow *flow, double now_s)
{
    return flow->period_s >= SHORTEST_PERIOD_S &&
           fabs(rival->period_s - flow->period_s) < SAME_PERIOD * flow->period_s &&
           fabs(now_s - rival->start_s) < TRUSTED_PERIODS * rival->period_s &&
           rival->crowd.bursty > 0;
}

static int first_gap(const double meetings[SLOTS], double tolerance)
{
    double least = meetings[0];
    int slot = 0;

    for (int i = 1; i < SLOTS; i++)
        least = meetings[i] < least ? meetings[i] : least;
    while (meetings[slot] > least + tolerance)
        slot++;
    return slot;
}

struct stagger stagger_find(const struct survey *survey, const struct flow *flow, double now_s)
{
    struct stagger stagger = {.now = 1, .later = 1};
    double meetings[SLOTS] = {0}, by_chance = 0;
    int peers = 0, gap;

    for (size_t i = survey->rival_count; i-- > 0 && peers < MAX_PEERS;) {
        const struct rival *rival = &survey->rivals[i];

        if (!is_peer(rival, flow, now_s))
            continue;
        by_chance += add_peer(meetings, rival, flow, now_s);
        crowd_add(&stagger.peers, &rival->crowd, 1);
        peers++;
    }
    if (peers == 0)
        return stagger;
    gap = first_gap(meetings, GOOD_ENOUGH * stagger.peers.bursty);
    stagger.now = (meetings[0] + by_chance) / stagger.peers.bursty;
    stagger.later = (meetings[gap] + by_chance) / stagger.peers.bursty;
    stagger.wait_s = flow->period_s * gap / SLOTS;
    return stagger;
}
