/* The snapshot and the I/O history, with their users indexed by uid. */
#include "plugin/uid_index.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "common/idmap.h"
#include "common/text.h"
#include "common/units.h"

#define LOOKUP_BUDGET_S 2
#define RETRY_UNKNOWN_S 300

struct user {
    const char *name;
    const struct user *same_uid; /* a uid may go by several names */
    uint32_t uid;
    bool known;
    bool looked_up;
    bool in_snapshot;
};

struct uid_index {
    struct snapshot *snapshot;
    struct io_history *history; /* may be NULL */
    struct user *users;         /* of both, by name */
    size_t user_count;
    struct idmap by_uid; /* const struct user * */
    double retry_s;      /* when the unknown users are looked up again */
};

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct user *)a)->name, ((const struct user *)b)->name);
}

static int list_users(struct uid_index *uid_index, const struct uid_index *previous)
{
    size_t mined;
    const struct pattern *patterns = snapshot_patterns(uid_index->snapshot, &mined);
    size_t count = mined + (uid_index->history ? io_history_user_count(uid_index->history) : 0);
    /* The history changes every few minutes, which is no reason to ask for every user again. */
    bool is_new_mining = uid_index_mined_s(previous) != uid_index_mined_s(uid_index);
    struct user *users = uid_index->users = calloc(count + 1, sizeof *users);

    if (!users)
        return -1;
    for (size_t i = 0; i < count; i++)
        users[i] = (struct user){.name = i < mined ? patterns[i].key.user
                                                   : io_history_user(uid_index->history, i - mined),
                                 .in_snapshot = i < mined};
    qsort(users, count, sizeof *users, by_name);
    for (size_t i = 0; i < count; i++) {
        const struct user *before;

        if (i + 1 < count && by_name(&users[i], &users[i + 1]) == 0) {
            users[i + 1].in_snapshot |= users[i].in_snapshot;
            continue;
        }
        before = previous ? bsearch(&users[i], previous->users, previous->user_count, sizeof *users,
                                    by_name)
                          : NULL;
        users[uid_index->user_count++] =
            (struct user){.name = users[i].name,
                          .uid = before ? before->uid : 0,
                          .known = before && before->known,
                          .looked_up = before && before->known && !is_new_mining,
                          .in_snapshot = users[i].in_snapshot};
    }
    return 0;
}

/* True if the uid has changed. sacct prints the number of a user whose name it cannot find. */
static bool look_up(struct user *user, struct user_lookup *lookup)
{
    struct user_entry entry = {0};
    enum lookup_result result;
    uint64_t number;

    TEXT_COPY(entry.name, user->name);
    result = *entry.name ? user_lookup(lookup, &entry) : LOOKUP_NOT_FOUND;
    user->looked_up = result != LOOKUP_PENDING;
    if (result == LOOKUP_NOT_FOUND && !user->known && units_parse_count(user->name, &number) &&
        number <= UINT32_MAX)
        entry.uid = (uint32_t)number;
    else if (result != LOOKUP_FOUND || (user->known && user->uid == entry.uid))
        return false;
    user->uid = entry.uid;
    user->known = true;
    return true;
}

bool uid_index_look_up(struct uid_index *uid_index, struct user_lookup *lookup)
{
    double start_s = clock_steady_s();
    bool changed = false;

    if (start_s >= uid_index->retry_s) {
        for (size_t i = 0; i < uid_index->user_count; i++)
            uid_index->users[i].looked_up &= uid_index->users[i].known;
        uid_index->retry_s = start_s + RETRY_UNKNOWN_S;
    }
    for (size_t i = 0; i < uid_index->user_count; i++) {
        struct user *user = &uid_index->users[i];

        if (user->looked_up)
            continue;
        changed |= look_up(user, lookup);
        if (!user->looked_up || clock_steady_s() - start_s > LOOKUP_BUDGET_S)
            break;
    }
    return changed;
}

/* A user for whom memory runs out is left out, and that user's jobs are admitted. */
void uid_index_commit(struct uid_index *uid_index)
{
    idmap_clear(&uid_index->by_uid);
    for (size_t i = 0; i < uid_index->user_count; i++) {
        struct user *user = &uid_index->users[i];
        const struct user **first =
            user->known ? idmap_obtain(&uid_index->by_uid, user->uid, sizeof(struct user *)) : NULL;

        if (first) {
            user->same_uid = *first;
            *first = user;
        }
    }
}

struct uid_index *uid_index_load(const char *state_dir, struct io_history *history,
                                 const struct uid_index *previous, struct user_lookup *lookup,
                                 struct error *err)
{
    struct error problem;
    struct snapshot *snapshot = snapshot_read(state_dir, &problem);
    struct uid_index *uid_index;

    if (!snapshot && (!history || errno != ENOENT)) {
        io_history_destroy(history);
        error_format(err, "%s", problem.text);
        return NULL;
    }
    if ((uid_index = calloc(1, sizeof *uid_index))) {
        uid_index->snapshot = snapshot ? snapshot : snapshot_create(NULL, 0, 0);
        uid_index->history = history;
        uid_index->retry_s = previous ? previous->retry_s : 0;
    } else {
        snapshot_destroy(snapshot);
        io_history_destroy(history);
    }
    if (!uid_index || !uid_index->snapshot || list_users(uid_index, previous) < 0) {
        uid_index_destroy(uid_index);
        error_format(err, "out of memory");
        errno = ENOMEM;
        return NULL;
    }
    uid_index_look_up(uid_index, lookup);
    uid_index_commit(uid_index);
    return uid_index;
}

void uid_index_destroy(struct uid_index *uid_index)
{
    if (!uid_index)
        return;
    snapshot_destroy(uid_index->snapshot);
    io_history_destroy(uid_index->history);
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

bool uid_index_match(const struct uid_index *uid_index, const struct control *control, uint32_t uid,
                     struct match_job job, struct pattern *demand)
{
    const struct user **first = uid_index ? idmap_find(&uid_index->by_uid, uid) : NULL;
    struct match_sources sources = {&control->settings,
                                    .new_bases_advised = control->new_bases_advised};
    struct pattern other;
    char number[16];
    bool heavy;

    if (first) {
        sources.snapshot = uid_index->snapshot;
        sources.history = uid_index->history;
    } else {
        snprintf(number, sizeof number, "%u", uid);
    }
    job.user = first ? (*first)->name : number;
    job.declared = uid_index ? job.declared : NULL;
    heavy = match_demand(&sources, &job, demand);
    for (const struct user *user = first ? (*first)->same_uid : NULL; user; user = user->same_uid) {
        job.user = user->name;
        bool other_is_heavy = match_demand(&sources, &job, &other);

        if (match_outranks(&other, demand)) {
            *demand = other;
            heavy = other_is_heavy;
        }
    }
    return heavy;
}

struct node_range uid_index_band(const struct uid_index *uid_index, const struct pattern *pattern)
{
    uint32_t nodes = pattern->key.nodes;

    return uid_index ? appkey_band(snapshot_rules(uid_index->snapshot), nodes)
                     : (struct node_range){nodes, nodes};
}

const char *uid_index_unknown_user(const struct uid_index *uid_index)
{
    for (size_t i = 0; uid_index && i < uid_index->user_count; i++) {
        if (!uid_index->users[i].known && uid_index->users[i].in_snapshot)
            return uid_index->users[i].name;
    }
    return NULL;
}

double uid_index_mined_s(const struct uid_index *uid_index)
{
    return uid_index ? snapshot_mined_s(uid_index->snapshot) : 0;
}
