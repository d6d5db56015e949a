/* The snapshot: the validated patterns, with an index by key. */
#include "exchange/snapshot.h"

#include <stdlib.h>

#include "common/state.h"
#include "exchange/record.h"
#include "exchange/sealed.h"

struct snapshot {
    double mined_s;
    struct pattern *patterns;
    size_t count, capacity;
    const struct pattern **slots; /* open addressing, never more than half full */
    size_t slot_mask;
};

static const struct sealed_format format = {STATE_SNAPSHOT, "snapshot", 1, .durable = true};
static const struct field head_fields[] = {FIELD(REAL, snapshot, mined_s), {0}};

static const struct pattern **slot_of(const struct snapshot *snapshot, const struct appkey *key)
{
    size_t at = appkey_hash(key) & snapshot->slot_mask;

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

static void print_lines(FILE *out, const void *arg)
{
    const struct snapshot *snapshot = arg;

    record_print_line(out, "head", head_fields, snapshot);
    for (size_t i = 0; i < snapshot->count; i++)
        record_print_line(out, "pattern", pattern_fields, &snapshot->patterns[i]);
}

int snapshot_write(const char *state_dir, const struct snapshot *snapshot, struct error *err)
{
    return sealed_write(state_dir, &format, print_lines, snapshot, err);
}

static int take_line(void *arg, const char *line, struct error *err)
{
    struct snapshot *snapshot = arg;

    if (record_has_tag(line, "head"))
        return record_parse(line, head_fields, snapshot, err);
    if (!record_has_tag(line, "pattern"))
        return 0;
    if (ARRAY_RESERVE(snapshot->patterns, snapshot->capacity, snapshot->count + 1) < 0)
        return error_no_memory(err);
    return record_parse(line, pattern_fields, &snapshot->patterns[snapshot->count++], err);
}

struct snapshot *snapshot_read(const char *state_dir, struct error *err)
{
    struct snapshot *snapshot = calloc(1, sizeof *snapshot);
    int status =
        snapshot ? sealed_read(state_dir, &format, take_line, snapshot, err) : error_no_memory(err);

    if (status == 0 && build_index(snapshot) < 0)
        status = error_no_memory(err);
    if (status == 0)
        return snapshot;
    snapshot_destroy(snapshot);
    return NULL;
}

const struct pattern *snapshot_find(const struct snapshot *snapshot, const struct appkey *key)
{
    return *slot_of(snapshot, key);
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
