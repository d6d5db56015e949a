/* The uids of the users that the settings name. */
#include "plugin/listed_users.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/clock.h"
#include "common/hash.h"
#include "common/text.h"
#include "common/units.h"

#define LOOKUP_BUDGET_S 1

struct resolver {
    struct idmap *known;
    struct user_lookup *lookup;
    double deadline_s;
    const char *unknown;
};

static void resolve(struct resolver *resolver, char name[SETTINGS_NAME_SIZE])
{
    uint64_t key = hash_text(HASH_START, name), number;
    uint32_t *uid = idmap_find(resolver->known, key);
    struct user_entry user = {0};

    if (!*name || strcmp(name, "*") == 0)
        return;
    TEXT_COPY(user.name, name);
    if (!uid && clock_steady_s() < resolver->deadline_s &&
        user_lookup(resolver->lookup, &user) == LOOKUP_FOUND &&
        (uid = idmap_obtain(resolver->known, key, sizeof *uid)))
        *uid = user.uid;
    if (uid)
        snprintf(name, SETTINGS_NAME_SIZE, "%" PRIu32, *uid);
    else if (!units_parse_count(name, &number))
        resolver->unknown = name;
}

const char *listed_users_resolve(struct policy_settings *policy, struct idmap *known,
                                 struct user_lookup *lookup)
{
    struct resolver resolver = {known, lookup, clock_steady_s() + LOOKUP_BUDGET_S, NULL};

    for (size_t i = 0; i < policy->exempt.users.count; i++)
        resolve(&resolver, policy->exempt.users.names[i]);
    for (size_t i = 0; i < policy->enforce.users.count; i++)
        resolve(&resolver, policy->enforce.users.names[i]);
    for (size_t i = 0; i < policy->cap_count; i++)
        resolve(&resolver, policy->caps[i].user);
    return resolver.unknown;
}
