/* Gives each event to at most one application. It goes in rounds, the surest candidates first: what
 * they take no longer misleads the others. */
#pragma once

#include "miner/attribution/candidate.h"

#define CONFLICT_ROUNDS 6

/* Starts zeroed, and owns its candidates' members. */
struct candidate_list {
    struct candidate *items;
    size_t count;
};

/* Moves the candidate into the list, or fails and leaves it. */
int candidate_list_take(struct candidate_list *list, struct candidate *candidate);
void candidate_list_release(struct candidate_list *list);

struct app_candidates {
    const struct app_runs *app;
    struct candidate_list proposed; /* in this round, and plausible */
    struct candidate_list accepted; /* accepted so far, best first */
    struct candidate
        *closest; /* the failed candidate that got furthest, without members; or NULL */
    int examined_runs;
    bool finished; /* it had no candidate, even on what the surest candidates left */
};

/* Frees the members of a candidate that failed, and remembers it if it got furthest. */
void candidate_reject(struct app_candidates *entry, struct candidate *candidate);

/* Resolves the proposed candidates, and marks the events that are taken. 1 if another round may
 * change anything, else 0; or -1. */
int conflicts_resolve(struct app_candidates *entries, size_t count, struct events *events,
                      int number, struct error *err);
