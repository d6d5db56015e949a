/* What was learned from runs that have been pruned since. An application that was validated with
 * their help stays until it ages out, is validated anew, or miner.min_runs later runs show no
 * pattern. */
#pragma once

#include "miner/method.h"

/* Lists those applications of the last mining. Free the items, after a failure too. */
int pruned_apps_read(struct app_list *olds, const struct miner_input *input,
                     double expired_before_s, struct error *err);

/* `app` is as this mining found it, or zero but for its key. Puts the old one in its place, if
 * there is one that stays. */
void pruned_apps_restore(struct app_list *olds, const struct miner_input *input,
                         struct application *app);

/* Whether pruned_apps_restore has been given this one's key. */
static inline bool pruned_app_was_seen(const struct application *old)
{
    return old->status != APP_VALIDATED;
}
