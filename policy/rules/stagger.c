/* Where in its period a job's bursts would meet those of the running jobs. */
#include "policy/rules/stagger.h"

#include <math.h>

/* The start times that are tried, over one period. */
#define SLOTS 32
/* Periods further apart than this share drift through each other within a run. */
#define SAME_PERIOD 0.01
/* No start can be timed more finely. */
#define SHORTEST_PERIOD_S 1.0
/* Bursts need this share of the period between them, as no start is timed exactly. */
#define MARGIN 0.02
/* Each period is off by about this share, and the errors add up like a random walk. */
#define JITTER 0.015
/* A job's timing is counted from its start, and is lost after this many periods. */
#define TRUSTED_PERIODS 30.0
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

/* Returns the part of the peer's weight that is left to chance. */
static double add_peer(double meetings[SLOTS], const struct running_job *other,
                       const struct ost_demand *demand, double run_s, double now_s)
{
    double age_s = fmax(0, now_s - other->start_s);
    double trust = 1 - age_s / other->period_s / TRUSTED_PERIODS;
    double drift = JITTER * sqrt((age_s + fmin(run_s, other->left_s)) / demand->period_s);
    double turns = (other->first_burst_s - now_s - demand->lead_s) / other->period_s;
    double half_width = (other->burst_s + demand->burst_s) / 2 / demand->period_s + MARGIN + drift;

    add_triangle(meetings, SLOTS * (turns - floor(turns)), SLOTS * fmin(1, half_width),
                 trust * other->contention.bursty);
    return (1 - trust) * other->contention.bursty;
}

static bool is_peer(const struct running_job *other, const struct ost_demand *demand, double now_s)
{
    return demand->period_s >= SHORTEST_PERIOD_S &&
           fabs(other->period_s - demand->period_s) < SAME_PERIOD * demand->period_s &&
           fabs(now_s - other->start_s) < TRUSTED_PERIODS * other->period_s &&
           other->contention.bursty > 0;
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

struct stagger stagger_find(const struct pool_load *pool, const struct ost_demand *demand,
                            double run_s, double now_s)
{
    struct stagger stagger = {.now = 1, .later = 1};
    double meetings[SLOTS] = {0}, by_chance = 0;
    int peers = 0, gap;

    for (size_t i = pool->running_count; i-- > 0 && peers < MAX_PEERS;) {
        const struct running_job *other = &pool->running[i];

        if (!is_peer(other, demand, now_s))
            continue;
        by_chance += add_peer(meetings, other, demand, run_s, now_s);
        contention_add(&stagger.peers, &other->contention, 1);
        peers++;
    }
    if (peers == 0)
        return stagger;
    gap = first_gap(meetings, GOOD_ENOUGH * stagger.peers.bursty);
    stagger.now = (meetings[0] + by_chance) / stagger.peers.bursty;
    stagger.later = (meetings[gap] + by_chance) / stagger.peers.bursty;
    stagger.wait_s = demand->period_s * gap / SLOTS;
    return stagger;
}
