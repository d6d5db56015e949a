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

struct uid_index {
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

static size_t first_slot(const struct uid_index *uid_index, uint32_t uid)
{
    return hash_bytes(HASH_START, &uid, sizeof uid) & uid_index->mask;
}

static void insert(struct uid_index *uid_index, uint32_t uid, const char *user)
{
    size_t at = first_slot(uid_index, uid);

    while (uid_index->slots[at].user && strcmp(uid_index->slots[at].user, user) != 0)
        at = (at + 1) & uid_index->mask;
    uid_index->slots[at] = (struct slot){user, uid};
}

static int build_index(struct uid_index *uid_index)
{
    size_t count;
    const struct pattern *patterns = snapshot_patterns(uid_index->snapshot, &count);
    size_t size = 16;
    uint32_t uid = 0;

    while (size < 2 * count)
        size *= 2;
    uid_index->mask = size - 1;
    uid_index->slots = calloc(size, sizeof *uid_index->slots);
    if (!uid_index->slots)
        return -1;
    for (size_t i = 0; i < count; i++) {
        const char *user = patterns[i].key.user;

        if (i > 0 && strcmp(user, patterns[i - 1].key.user) == 0)
            continue;
        if (resolve(user, &uid))
            insert(uid_index, uid, user);
        else
            uid_index->unknown_user = user;
    }
    return 0;
}

struct uid_index *uid_index_load(const char *state_dir, struct error *err)
{
    struct snapshot *snapshot = snapshot_read(state_dir, err);
    struct uid_index *uid_index;

    if (!snapshot)
        return NULL;
    uid_index = calloc(1, sizeof *uid_index);
    if (uid_index) {
        uid_index->snapshot = snapshot;
        if (build_index(uid_index) == 0)
            return uid_index;
    }
    free(uid_index);
    snapshot_destroy(snapshot);
    error_format(err, "out of memory");
    errno = ENOMEM;
    return NULL;
}

void uid_index_destroy(struct uid_index *uid_index)
{
    if (!uid_index)
        return;
    snapshot_destroy(uid_index->snapshot);
    free(uid_index->slots);
    free(uid_index);
}

const struct pattern *uid_index_find(const struct uid_index *uid_index, uint32_t uid,
                                     const char *name, struct node_range nodes)
{
    const struct pattern *widest = NULL;

    if (!uid_index)
        return NULL;
    for (size_t at = first_slot(uid_index, uid); uid_index->slots[at].user;
         at = (at + 1) & uid_index->mask) {
        const struct slot *slot = &uid_index->slots[at];
        const struct pattern *pattern =
            slot->uid == uid ? snapshot_match_range(uid_index->snapshot, slot->user, name, nodes)
                             : NULL;

        if (pattern && (!widest || pattern->key.nodes > widest->key.nodes))
            widest = pattern;
    }
    return widest;
}

struct node_range uid_index_band(const struct uid_index *uid_index, const struct pattern *pattern)
{
    uint32_t nodes = pattern->key.nodes;

    return uid_index ? appkey_band(snapshot_rules(uid_index->snapshot), nodes)
                     : (struct node_range){nodes, nodes};
}

const char *uid_index_unknown_user(const struct uid_index *uid_index)
{
    return uid_index ? uid_index->unknown_user : NULL;
}

double uid_index_mined_s(const struct uid_index *uid_index)
{
    return uid_index ? snapshot_mined_s(uid_index->snapshot) : 0;
}
