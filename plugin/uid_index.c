/* The snapshot, with its users indexed by uid. */
#include "plugin/uid_index.h"

#include <ctype.h>
#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "common/hash.h"
#include "statefiles/snapshot.h"

struct slot {
    const char *user; /* NULL: free. A uid may go by several names. */
    uint32_t uid;
};

struct catalog {
    struct snapshot *snapshot;
    struct slot *slots; /* open addressing, at most half full */
    size_t mask;
    const char *unknown_user;
};

/* sacct prints the number of a user whose name it cannot find. */
static bool resolve(const char *user, uint32_t *uid)
{
    char buffer[16384];
    struct passwd entry;
    struct passwd *found = NULL;
    char *end;
    unsigned long long number;

    if (getpwnam_r(user, &entry, buffer, sizeof buffer, &found) == 0 && found) {
        *uid = found->pw_uid;
        return true;
    }
    number = strtoull(user, &end, 10);
    *uid = (uint32_t)number;
    return isdigit((unsigned char)*user) && *end == '\0' && number <= UINT32_MAX;
}

static size_t first_slot(const struct catalog *catalog, uint32_t uid)
{
    return hash_bytes(HASH_START, &uid, sizeof uid) & catalog->mask;
}

static void insert(struct catalog *catalog, uint32_t uid, const char *user)
{
    size_t at = first_slot(catalog, uid);

    while (catalog->slots[at].user && strcmp(catalog->slots[at].user, user) != 0)
        at = (at + 1) & catalog->mask;
    catalog->slots[at] = (struct slot){user, uid};
}

static int build_index(struct catalog *catalog)
{
    size_t count;
    const struct pattern *patterns = snapshot_patterns(catalog->snapshot, &count);
    size_t size = 16;
    uint32_t uid = 0;

    while (size < 2 * count)
        size *= 2;
    catalog->mask = size - 1;
    catalog->slots = calloc(size, sizeof *catalog->slots);
    if (!catalog->slots)
        return -1;
    for (size_t i = 0; i < count; i++) {
        const char *user = patterns[i].key.user;

        if (i > 0 && strcmp(user, patterns[i - 1].key.user) == 0)
            continue;
        if (resolve(user, &uid))
            insert(catalog, uid, user);
        else
            catalog->unknown_user = user;
    }
    return 0;
}

struct catalog *catalog_load(const char *state_dir, struct error *err)
{
    struct snapshot *snapshot = snapshot_read(state_dir, err);
    struct catalog *catalog;

    if (!snapshot)
        return NULL;
    catalog = calloc(1, sizeof *catalog);
    if (catalog) {
        catalog->snapshot = snapshot;
        if (build_index(catalog) == 0)
            return catalog;
    }
    free(catalog);
    snapshot_destroy(snapshot);
    error_format(err, "out of memory");
    errno = ENOMEM;
    return NULL;
}

void catalog_destroy(struct catalog *catalog)
{
    if (!catalog)
        return;
    snapshot_destroy(catalog->snapshot);
    free(catalog->slots);
    free(catalog);
}

const struct pattern *catalog_find(const struct catalog *catalog, uint32_t uid, const char *name,
                                   struct node_range nodes)
{
    const struct pattern *widest = NULL;

    if (!catalog)
        return NULL;
    for (size_t at = first_slot(catalog, uid); catalog->slots[at].user;
         at = (at + 1) & catalog->mask) {
        const struct slot *slot = &catalog->slots[at];
        const struct pattern *pattern =
            slot->uid == uid ? snapshot_match_range(catalog->snapshot, slot->user, name, nodes)
                             : NULL;

        if (pattern && (!widest || pattern->key.nodes > widest->key.nodes))
            widest = pattern;
    }
    return widest;
}

struct node_range catalog_band(const struct catalog *catalog, const struct pattern *pattern)
{
    uint32_t nodes = pattern->key.nodes;

    return catalog ? appkey_band(snapshot_rules(catalog->snapshot), nodes)
                   : (struct node_range){nodes, nodes};
}

const char *catalog_unknown_user(const struct catalog *catalog)
{
    return catalog ? catalog->unknown_user : NULL;
}

double catalog_mined_s(const struct catalog *catalog)
{
    return catalog ? snapshot_mined_s(catalog->snapshot) : 0;
}
