/* How the budget is divided between users and accounts. */
#include "policy/rules/shares.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

/* A cap that names the owner goes before "*", and then one that names the file system. */
static const struct share_cap *find_cap(const struct policy_settings *policy,
                                        const struct gate_job *job, bool of_user)
{
    const char *owner = of_user ? job->user : job->account;
    const struct share_cap *best = NULL;
    int best_rank = -1;

    for (size_t i = 0; owner && *owner && i < policy->cap_count; i++) {
        const struct share_cap *cap = &policy->caps[i];
        const char *name = of_user ? cap->user : cap->account;
        bool named = (of_user ? strcmp(name, owner) : strcasecmp(name, owner)) == 0;
        int rank = 2 * named + (*cap->filesystem != '\0');

        if ((named || strcmp(name, "*") == 0) && rank > best_rank &&
            (!*cap->filesystem || strcmp(cap->filesystem, job->pattern->filesystem) == 0)) {
            best = cap;
            best_rank = rank;
        }
    }
    return best;
}

static bool over_cap(const struct share_cap *cap, const struct owner_load *held,
                     const double own[RESOURCES], struct decision *decision)
{
    for (int resource = 0; cap && held && resource < RESOURCES; resource++) {
        double total = held->of[resource] + own[resource];

        if (own[resource] == 0 || held->of[resource] == 0 || total <= cap->share + 1e-9)
            continue;
        decision->load = total;
        decision->limit = cap->share;
        snprintf(decision->note, sizeof decision->note, "its %s's %s",
                 *cap->user ? "user" : "account",
                 resource == RESOURCE_METADATA ? "metadata operations" : "traffic");
        return true;
    }
    return false;
}

bool shares_over_cap(const struct pool_load *whole, const struct policy_settings *policy,
                     const struct gate_job *job, const double own[RESOURCES],
                     struct decision *decision)
{
    return over_cap(find_cap(policy, job, true), idmap_find(&whole->users, charge_owner(job->user)),
                    own, decision) ||
           over_cap(find_cap(policy, job, false),
                    idmap_find(&whole->accounts, charge_owner(job->account)), own, decision);
}

/* The user who has least never yields, so somebody always goes. */
bool shares_must_yield(const struct pool_load *pool, const struct gate_job *job,
                       const double own[RESOURCES], struct decision *decision)
{
    uint64_t user = charge_owner(job->user);
    const struct owner_load *held = user ? idmap_find(&pool->users, user) : NULL;

    for (int resource = 0; held && resource < RESOURCES; resource++) {
        const struct waiting_user *least = pool->least_served[resource];
        const struct waiting_user *other = least[0].user == user ? &least[1] : &least[0];

        if (own[resource] > 0 && other->user &&
            held->of[resource] > other->load + own[resource] / 2) {
            decision->load = held->of[resource];
            return true;
        }
    }
    return false;
}
