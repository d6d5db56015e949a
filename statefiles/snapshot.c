/* The snapshot: the validated patterns, with an index by key. */
#include "statefiles/snapshot.h"

#include <stdlib.h>
#include <string.h>

#include "common/hash.h"
#include "common/state.h"
#include "common/text.h"
#include "statefiles/checked_file.h"
#include "statefiles/record.h"
#include "statefiles/rules.h"

struct snapshot {
    double mined_s;
    struct appkey_rules rules;
    struct pattern *patterns;
    size_t count, capacity;
    const struct pattern **slots; /* open addressing, never more than half full */
    size_t slot_mask;
};

static const struct checked_file_format format = {STATE_SNAPSHOT, "snapshot", 1, .durable = true};
static const struct field head_fields[] = {FIELD(REAL, snapshot, mined_s), {0}};

/* Without the node count, so that one probe passes every size of an application. */
static size_t first_slot(const struct snapshot *snapshot, const struct appkey *key)
{
    return hash_text(hash_text(HASH_START, key->user), key->name) & snapshot->slot_mask;
}

static const struct pattern **slot_of(const struct snapshot *snapshot, const struct appkey *key)
{
    size_t at = first_slot(snapshot, key);

    while (snapshot->slots[at] && appkey_compare(&snapshot->slots[at]->key, key) != 0)
        at = (at + 1) & snapshot->slot_mask;
    return &snapshot->slots[at];
}

static int build_index(struct snapshot *snapshot)
{
    size_t slots = 2;

    while (slots < 2 * snapshot->count)
        slots *= 2;
    if (!(snapshot->slots = calloc(slots, sizeof(const struct pattern *))))
        return -1;
    snapshot->slot_mask = slots - 1;
    for (size_t i = 0; i < snapshot->count; i++)
        *slot_of(snapshot, &snapshot->patterns[i].key) = &snapshot->patterns[i];
    return 0;
}

struct snapshot *snapshot_create(const struct pattern *patterns, size_t count, double mined_s)
{
    struct snapshot *snapshot = calloc(1, sizeof *snapshot);

    if (snapshot && ARRAY_RESERVE(snapshot->patterns, snapshot->capacity, count) == 0) {
        snapshot->mined_s = mined_s;
        for (; snapshot->count < count; snapshot->count++)
            snapshot->patterns[snapshot->count] = patterns[snapshot->count];
        if (build_index(snapshot) == 0)
            return snapshot;
    }
    snapshot_destroy(snapshot);
    return NULL;
}

void snapshot_destroy(struct snapshot *snapshot)
{
    if (!snapshot)
        return;
    free(snapshot->patterns);
    free(snapshot->slots);
    free(snapshot);
}

void snapshot_set_rules(struct snapshot *snapshot, const struct appkey_rules *rules)
{
    snapshot->rules = *rules;
}

const struct appkey_rules *snapshot_rules(const struct snapshot *snapshot)
{
    return &snapshot->rules;
}

static void print_lines(FILE *out, const void *arg)
{
    const struct snapshot *snapshot = arg;

    record_print_line(out, "head", head_fields, snapshot);
    rules_print(out, &snapshot->rules);
    for (size_t i = 0; i < snapshot->count; i++)
        record_print_line(out, "pattern", pattern_fields, &snapshot->patterns[i]);
}

int snapshot_write(const char *state_dir, const struct snapshot *snapshot, struct error *err)
{
    return checked_file_write(state_dir, &format, print_lines, snapshot, err);
}

static int take_line(void *arg, const char *line, struct error *err)
{
    struct snapshot *snapshot = arg;
    struct pattern *pattern;

    if (record_has_tag(line, "head"))
        return record_parse(line, head_fields, snapshot, err);
    if (!record_has_tag(line, "pattern"))
        return rules_take_line(&snapshot->rules, line, err);
    if (ARRAY_RESERVE(snapshot->patterns, snapshot->capacity, snapshot->count + 1) < 0)
        return error_no_memory(err);
    pattern = &snapshot->patterns[snapshot->count++];
    if (record_parse(line, pattern_fields, pattern, err) < 0)
        return -1;
    /* Release 0.1 stored no basis, and only its pins can have no runs. */
    if (pattern->basis == BASIS_MINED && pattern->runs == 0)
        pattern->basis = BASIS_PINNED;
    return 0;
}

static struct snapshot *read_as(const char *folder, const struct checked_file_format *file,
                                struct error *err)
{
    struct snapshot *snapshot = calloc(1, sizeof *snapshot);
    int status =
        snapshot ? checked_file_read(folder, file, take_line, snapshot, err) : error_no_memory(err);

    if (status == 0 && build_index(snapshot) < 0)
        status = error_no_memory(err);
    if (status == 0)
        return snapshot;
    snapshot_destroy(snapshot);
    return NULL;
}

struct snapshot *snapshot_read(const char *state_dir, struct error *err)
{
    return read_as(state_dir, &format, err);
}

struct snapshot *snapshot_read_file(const char *path, struct error *err)
{
    const char *slash = strrchr(path, '/');
    struct checked_file_format file = format;
    char folder[STATE_DIR_MAX] = ".";

    if (strlen(path) >= sizeof folder) {
        error_format(err, "the path %.60s... is too long", path);
        return NULL;
    }
    if (slash)
        text_copy(folder, slash - path + 1, path);
    file.name = slash ? slash + 1 : path;
    return read_as(folder, &file, err);
}

const struct pattern *snapshot_match_range(const struct snapshot *snapshot, const char *user,
                                           const char *name, struct node_range nodes)
{
    const struct pattern *widest = NULL;
    struct appkey least;

    if (!appkey_of_job(&least, &snapshot->rules, user, name, nodes.least))
        return NULL;
    for (size_t at = first_slot(snapshot, &least); snapshot->slots[at];
         at = (at + 1) & snapshot->slot_mask) {
        const struct appkey *key = &snapshot->slots[at]->key;

        if (key->nodes >= least.nodes && key->nodes <= nodes.most &&
            (!widest || key->nodes > widest->key.nodes) && strcmp(key->name, least.name) == 0 &&
            strcmp(key->user, least.user) == 0)
            widest = snapshot->slots[at];
    }
    return widest;
}

const struct pattern *snapshot_match(const struct snapshot *snapshot, const char *user,
                                     const char *name, uint32_t nodes)
{
    return snapshot_match_range(snapshot, user, name, (struct node_range){nodes, nodes});
}

const struct pattern *snapshot_find(const struct snapshot *snapshot, const struct appkey *key)
{
    return *slot_of(snapshot, key);
}

void snapshot_recover_basis(const char *state_dir, struct pattern *pattern)
{
    bool missing = pattern->basis == BASIS_UNKNOWN && !*pattern->basis_word;
    struct snapshot *snapshot = missing ? snapshot_read(state_dir, NULL) : NULL;
    const struct pattern *known = snapshot ? snapshot_find(snapshot, &pattern->key) : NULL;

    if (snapshot)
        pattern->basis = known && known->basis == BASIS_PINNED ? BASIS_PINNED : BASIS_DECLARED;
    snapshot_destroy(snapshot);
}

const struct pattern *snapshot_patterns(const struct snapshot *snapshot, size_t *count)
{
    *count = snapshot->count;
    return snapshot->patterns;
}

double snapshot_mined_s(const struct snapshot *snapshot)
{
    return snapshot->mined_s;
}
