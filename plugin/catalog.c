/* The snapshot, indexed by uid and job name. */
#include "plugin/catalog.h"

#include <ctype.h>
#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "common/hash.h"
#include "exchange/snapshot.h"

struct slot {
    const struct pattern *pattern; /* NULL: free */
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

static size_t first_slot(const struct catalog *catalog, uint32_t uid, const char *name)
{
    return hash_text(hash_bytes(HASH_START, &uid, sizeof uid), name) & catalog->mask;
}

static void insert(struct catalog *catalog, uint32_t uid, const struct pattern *pattern)
{
    size_t at = first_slot(catalog, uid, pattern->key.name);

    while (catalog->slots[at].pattern)
        at = (at + 1) & catalog->mask;
    catalog->slots[at] = (struct slot){pattern, uid};
}

static int build_index(struct catalog *catalog)
{
    size_t count;
    const struct pattern *patterns = snapshot_patterns(catalog->snapshot, &count);
    size_t size = 16;
    uint32_t uid = 0;
    bool known = false;

    while (size < 2 * count)
        size *= 2;
    catalog->mask = size - 1;
    catalog->slots = calloc(size, sizeof *catalog->slots);
    if (!catalog->slots)
        return -1;
    for (size_t i = 0; i < count; i++) {
        const char *user = patterns[i].key.user;

        if (i == 0 || strcmp(user, patterns[i - 1].key.user) != 0)
            known = resolve(user, &uid);
        if (known)
            insert(catalog, uid, &patterns[i]);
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
    struct appkey key;

    if (!catalog)
        return NULL;
    appkey_make(&key, NULL, name, 0); /* shortens a long name as the miner did */
    for (size_t at = first_slot(catalog, uid, key.name); catalog->slots[at].pattern;
         at = (at + 1) & catalog->mask) {
        const struct pattern *pattern = catalog->slots[at].pattern;

        if (catalog->slots[at].uid != uid || pattern->key.nodes < nodes.least ||
            pattern->key.nodes > nodes.most || strcmp(pattern->key.name, key.name) != 0)
            continue;
        if (!widest || pattern->key.nodes > widest->key.nodes)
            widest = pattern;
    }
    return widest;
}

const char *catalog_unknown_user(const struct catalog *catalog)
{
    return catalog ? catalog->unknown_user : NULL;
}

double catalog_mined_s(const struct catalog *catalog)
{
    return catalog ? snapshot_mined_s(catalog->snapshot) : 0;
}
