/* The settings name users, and hooks know only uids. */
#pragma once

#include "common/idmap.h"
#include "common/settings.h"
#include "plugin/user_lookup.h"

/* Replaces each user's name in the policy's lists and caps by its uid, in digits. `known` starts
 * empty and keeps the uids between calls, for an outage of the directory service. Returns a name
 * that is left as it was, and so matches no job; NULL if there is none. */
const char *listed_users_resolve(struct policy_settings *policy, struct idmap *known,
                                 struct user_lookup *lookup);
