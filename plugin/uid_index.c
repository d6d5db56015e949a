/* The snapshot, with its users indexed by uid. */
#include "plugin/uid_index.h"

#include <ctype.h>
#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "common/idmap.h"
#include "statefiles/snapshot.h"

struct user {
    const char *name;
    const struct user *same_uid; /* a uid may go by several names */
};

struct uid_index {
    struct snapshot *snapshot;
    struct user *users;  /* of the snapshot */
    struct idmap by_uid; /* const struct user * */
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

static int index_users(struct uid_index *uid_index)
{
    size_t count;
    const struct pattern *patterns = snapshot_patterns(uid_index->snapshot, &count);
    struct user *user = uid_index->users = calloc(count + 1, sizeof *user);

    for (size_t i = 0; user && i < count; i++) {
        const char *name = patterns[i].key.user;
        const struct user **first;
        uint32_t uid;

        if (i > 0 && strcmp(name, patterns[i - 1].key.user) == 0)
            continue;
        if (!resolve(name, &uid)) {
            uid_index->unknown_user = name;
            continue;
        }
        if (!(first = idmap_obtain(&uid_index->by_uid, uid, sizeof(struct user *))))
            return -1;
        *user = (struct user){name, *first};
        *first = user++;
    }
    return user ? 0 : -1;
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
        if (index_users(uid_index) == 0)
            return uid_index;
    }
    if (!uid_index)
        snapshot_destroy(snapshot);
    uid_index_destroy(uid_index);
    error_format(err, "out of memory");
    errno = ENOMEM;
    return NULL;
}

void uid_index_destroy(struct uid_index *uid_index)
{
    if (!uid_index)
        return;
    snapshot_destroy(uid_index->snapshot);
    idmap_clear(&uid_index->by_uid);
    free(uid_index->users);
    free(uid_index);
}

const struct pattern *uid_index_find(const struct uid_index *uid_index, uint32_t uid,
                                     const char *name, struct node_range nodes)
{
    const struct user **first = uid_index ? idmap_find(&uid_index->by_uid, uid) : NULL;
    const struct pattern *widest = NULL;

    for (const struct user *user = first ? *first : NULL; user; user = user->same_uid) {
        const struct pattern *pattern =
            snapshot_match_range(uid_index->snapshot, user->name, name, nodes);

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
