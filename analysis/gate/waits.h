/* Who waited for the gate and how long, by campaign, user or account. */
#pragma once

#include "knowledgebase/kb.h"
#include "statefiles/explain.h"

enum wait_grouping {
    WAITS_BY_USER,
    WAITS_BY_ACCOUNT,
    WAITS_BY_CAMPAIGN,
};

struct wait_group {
    uint64_t key;
    char user[APPKEY_USER_SIZE]; /* of its first job, as are the next three */
    char account[64];            /* empty until that job is imported */
    char name[APPKEY_NAME_SIZE];
    uint32_t job_id;
    char *why; /* of a campaign: the cause of its first delay */
    double first_s, last_s;
    size_t jobs;         /* that started after a wait */
    size_t advised_jobs; /* that started against the advice to wait */
    double total_s, longest_s, node_hours;
};

struct waits {
    struct wait_group *groups; /* the longest total first; campaigns, the newest first */
    size_t count, capacity;
    double enforced_s; /* the first decision that was enforced, also before the range; or 0 */
};

/* Of the decisions in [from_s, to_s); 0 leaves that end open. Release `waits` after a failure too.
 */
int waits_read(struct waits *waits, struct kb *kb, const char *state_dir,
               enum wait_grouping grouping, double from_s, double to_s, struct error *err);
void waits_release(struct waits *waits);
