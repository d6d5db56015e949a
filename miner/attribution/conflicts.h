/* Gives each event to at most one application. It goes in rounds, the surest claims first: what
 * they take no longer misleads the others. */
#pragma once

#include "miner/attribution/candidate.h"

#define CONTEST_ROUNDS 6

/* Starts zeroed, and owns its claims' members. */
struct claim_list {
    struct claim *items;
    size_t count;
};

/* Moves the claim into the list, or fails and leaves it. */
int claim_list_take(struct claim_list *list, struct claim *claim);
void claim_list_release(struct claim_list *list);

struct contestant {
    const struct app_runs *app;
    struct claim_list filed; /* in this round, and plausible */
    struct claim_list held;  /* upheld so far, best first */
    struct claim closest;    /* the failed claim that got furthest, without its members */
    int examined_runs;
    bool retired; /* it had nothing to file, even on what the surest claims left */
};

/* Frees the members of a claim that failed, and remembers it if it got furthest. */
void contestant_dismiss(struct contestant *contestant, struct claim *claim);

/* Settles what all have filed, and marks the events that are taken. 1 if another round may change
 * anything, else 0; or -1. */
int contest_round(struct contestant *contestants, size_t count, struct events *events, int number,
                  struct error *err);
