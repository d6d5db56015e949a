/* Users' recent jobs, summarised by name and size, and their file. */
#include "statefiles/io_history.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/hash.h"
#include "common/state.h"
#include "common/text.h"
#include "statefiles/checked_file.h"
#include "statefiles/record.h"
#include "statefiles/rules.h"

#define MAX_FILESYSTEMS 64
/* After this long without a run, a group of any name takes one of a familiar program too. */
#define STALE_S (10 * 86400)

struct keyed_summary {
    uint64_t key;
    struct io_summary summary; /* without runs: a mark of `apps forget` */
    struct io_run *runs;       /* NULL if it was read from the file */
};

struct io_history {
    struct appkey_rules rules;
    struct keyed_summary *groups;
    size_t count, capacity;
    uint32_t *slots; /* 1 + an index of groups; open addressing, never more than half full */
    size_t slot_mask;
    char (*users)[APPKEY_USER_SIZE];
    size_t user_count, user_capacity;
    char filesystems[MAX_FILESYSTEMS][APPKEY_USER_SIZE]; /* the first is the unknown one */
    size_t filesystem_count;
    size_t forgotten;
    uint32_t newest_s;
};

static const struct checked_file_format format = {STATE_IO_HISTORY, "io-history", 1,
                                                  .durable = true};
static const struct field name_fields[] = {{"name", FIELD_TEXT, .size = APPKEY_USER_SIZE}, {0}};

static uint32_t *slot_of(const struct io_history *history, uint64_t key)
{
    size_t at = (key ^ key >> 32) & history->slot_mask;

    while (history->slots[at] && history->groups[history->slots[at] - 1].key != key)
        at = (at + 1) & history->slot_mask;
    return &history->slots[at];
}

static int build_index(struct io_history *history, size_t size)
{
    uint32_t *slots = calloc(size, sizeof *slots);

    if (!slots)
        return -1;
    free(history->slots);
    history->slots = slots;
    history->slot_mask = size - 1;
    for (size_t i = 0; i < history->count; i++)
        *slot_of(history, history->groups[i].key) = (uint32_t)i + 1;
    return 0;
}

static struct keyed_summary *obtain(struct io_history *history, uint64_t key)
{
    uint32_t *slot;

    if (ARRAY_RESERVE(history->groups, history->capacity, history->count + 1) < 0 ||
        (2 * history->count > history->slot_mask &&
         build_index(history, 2 * (history->slot_mask + 1)) < 0))
        return NULL;
    if (!*(slot = slot_of(history, key))) {
        history->groups[history->count++].key = key;
        *slot = (uint32_t)history->count;
    }
    return &history->groups[*slot - 1];
}

struct io_history *io_history_create(const struct appkey_rules *rules)
{
    struct io_history *history = calloc(1, sizeof *history);

    if (!history || build_index(history, 16) < 0) {
        free(history);
        return NULL;
    }
    if (rules)
        history->rules = *rules;
    history->filesystem_count = 1;
    return history;
}

void io_history_destroy(struct io_history *history)
{
    if (!history)
        return;
    for (size_t i = 0; i < history->count; i++)
        free(history->groups[i].runs);
    free(history->groups);
    free(history->slots);
    free(history->users);
    free(history);
}

/* The file holds these keys, so they do not depend on the host's byte order. */
static uint64_t group_key(uint64_t hash, int group, uint32_t size)
{
    unsigned char bytes[] = {group, size >> 24, size >> 16, size >> 8, size};

    return hash_bytes(hash, bytes, sizeof bytes) | 1;
}

/* 1, 2 to 3, 4 to 7 and so on. */
static uint32_t size_class(uint32_t nodes)
{
    return (uint32_t)ilogb(fmax(1, nodes));
}

void io_history_keys(const struct io_history *history, const char *user, const char *name,
                     uint32_t nodes, struct appkey *key, struct io_keys *keys)
{
    char like[APPKEY_NAME_SIZE] = "";
    uint64_t of_user, of_like;

    *keys = (struct io_keys){.named = appkey_of_job(key, &history->rules, user, name, nodes)};
    if (keys->named)
        appkey_like_name(like, key->name);
    of_user = hash_text(HASH_START, key->user);
    of_like = hash_text(of_user, like);
    if (keys->named)
        keys->of[GROUP_NAME_NODES] =
            group_key(hash_text(of_user, key->name), GROUP_NAME_NODES, key->nodes);
    if (strcmp(like, key->name) != 0 || !keys->named || strchr(like, '#'))
        keys->of[GROUP_LIKE_NAME_NODES] = group_key(of_like, GROUP_LIKE_NAME_NODES, key->nodes);
    keys->of[GROUP_LIKE_NAME] = group_key(of_like, GROUP_LIKE_NAME, 0);
    keys->of[GROUP_SIZE] = group_key(of_user, GROUP_SIZE, size_class(nodes));
    keys->of[GROUP_USER] = group_key(of_user, GROUP_USER, 0);
}

const struct io_summary *io_history_find(const struct io_history *history, uint64_t key)
{
    uint32_t slot = key ? *slot_of(history, key) : 0;

    return slot ? &history->groups[slot - 1].summary : NULL;
}

static uint8_t filesystem_index(struct io_history *history, const char *name)
{
    size_t index = 0;

    while (index < history->filesystem_count && strcmp(history->filesystems[index], name) != 0)
        index++;
    if (index == MAX_FILESYSTEMS)
        return 0;
    if (index == history->filesystem_count)
        text_copy(history->filesystems[history->filesystem_count++], APPKEY_USER_SIZE, name);
    return (uint8_t)index;
}

static int add_user(struct io_history *history, const char *user)
{
    if (ARRAY_RESERVE(history->users, history->user_capacity, history->user_count + 1) < 0)
        return -1;
    text_copy(history->users[history->user_count++], APPKEY_USER_SIZE, user);
    return 0;
}

static int add_run(struct io_history *history, uint64_t key, struct io_summary run, bool mixed)
{
    struct keyed_summary *group = obtain(history, key);
    size_t count = group && group->runs ? group->summary.runs : 0;

    if (!group)
        return -1;
    if (count < IO_SUMMARY_RUNS) {
        struct io_run *runs = realloc(group->runs, (count + 1) * sizeof *runs);

        if (!runs)
            return -1;
        group->runs = runs;
    }
    group->summary = io_summary_add(group->runs, count, run, mixed);
    return 0;
}

static int add_to_groups(struct io_history *history, const struct io_keys *keys,
                         struct io_summary run)
{
    const struct io_summary *program = io_history_find(history, keys->of[GROUP_LIKE_NAME]);
    bool familiar = keys->named && program && program->runs >= IO_HISTORY_FIRST_RUNS;

    for (int group = 0; group < GROUP_COUNT; group++) {
        bool any_name = group >= GROUP_SIZE;
        const struct io_summary *known =
            any_name && familiar ? io_history_find(history, keys->of[group]) : NULL;

        if (!keys->of[group] || (known && (double)run.last_end_s - known->last_end_s < STALE_S))
            continue;
        if (add_run(history, keys->of[group], run, any_name || !keys->named) < 0)
            return -1;
    }
    return 0;
}

int io_history_add(struct io_history *history, const struct ended_job *job)
{
    double seconds = job->end_s - job->start_s, bytes = job->read_bytes + job->write_bytes;
    uint32_t nodes = job->nodes ? job->nodes : 1;
    struct io_summary run;
    struct io_keys keys;
    struct appkey key;

    if (!job->user || !*job->user || !(seconds > 0) || !(bytes >= 0) || !(job->end_s < UINT32_MAX))
        return 0;
    run = (struct io_summary){
        .node_bytes_per_s = (float)(bytes / seconds / nodes),
        .node_ops_per_s = (float)(job->metadata_ops / seconds / nodes),
        .runtime_s = (float)seconds,
        .read_share = bytes > 0 ? (float)(job->read_bytes / bytes) : 0,
        .last_end_s = (uint32_t)fmax(0, job->end_s),
        .filesystem = filesystem_index(history, job->filesystem ? job->filesystem : ""),
    };
    io_history_keys(history, job->user, job->name, nodes, &key, &keys);
    if (!io_history_find(history, keys.of[GROUP_USER]) && add_user(history, key.user) < 0)
        return -1;
    history->newest_s = run.last_end_s > history->newest_s ? run.last_end_s : history->newest_s;
    return add_to_groups(history, &keys, run);
}

static uint64_t forget_key(const struct appkey *key, uint32_t nodes)
{
    return group_key(hash_text(hash_text(HASH_START, key->user), key->name), GROUP_COUNT, nodes);
}

int io_history_forget(struct io_history *history, const struct appkey *key)
{
    history->forgotten++;
    return obtain(history, forget_key(key, key->nodes)) ? 0 : -1;
}

bool io_history_forgets(const struct io_history *history, const struct appkey *key)
{
    return history->forgotten > 0 && (io_history_find(history, forget_key(key, key->nodes)) ||
                                      io_history_find(history, forget_key(key, 0)));
}

const char *io_history_filesystem(const struct io_history *history,
                                  const struct io_summary *summary)
{
    return history->filesystems[summary->filesystem];
}

double io_history_newest_s(const struct io_history *history)
{
    return history->newest_s;
}

size_t io_history_user_count(const struct io_history *history)
{
    return history->user_count;
}

const char *io_history_user(const struct io_history *history, size_t index)
{
    return history->users[index];
}

static bool is_written(const struct io_summary *summary, double from_s)
{
    return summary->runs == 0 || summary->last_end_s >= from_s;
}

/* From when on the groups fit the file. */
static double written_from_s(const struct io_history *history)
{
    double span_s = history->newest_s;

    for (size_t count = history->count; count > IO_HISTORY_MAX_GROUPS && span_s > 1;) {
        span_s *= 0.8;
        count = 0;
        for (size_t i = 0; i < history->count; i++)
            count += is_written(&history->groups[i].summary, history->newest_s - span_s);
    }
    return history->newest_s - span_s;
}

/* A group's line has columns without keys, which would triple the file. More may follow them. */
static void print_lines(FILE *out, const void *arg)
{
    const struct io_history *history = arg;
    double from_s = written_from_s(history);

    rules_print(out, &history->rules);
    for (size_t i = 0; i < history->user_count; i++)
        record_print_line(out, "user", name_fields, history->users[i]);
    for (size_t i = 1; i < history->filesystem_count; i++)
        record_print_line(out, "filesystem", name_fields, history->filesystems[i]);
    for (size_t i = 0; i < history->count; i++) {
        const struct io_summary *io = &history->groups[i].summary;

        if (is_written(io, from_s))
            fprintf(out, "group\t%" PRIx64 " %d %d %" PRIu32 " %.5g %.4g %.0f %.2g\n",
                    history->groups[i].key, io->runs, io->filesystem, io->last_end_s,
                    io->node_bytes_per_s, io->node_ops_per_s, io->runtime_s, io->read_share);
    }
}

int io_history_write(const char *state_dir, const struct io_history *history, struct error *err)
{
    return checked_file_write(state_dir, &format, print_lines, history, err);
}

static int take_group(struct io_history *history, const char *text, struct error *err)
{
    char *end;
    uint64_t key = strtoull(text, &end, 16);
    struct keyed_summary *group;
    double column[7];

    for (size_t i = 0; i < ARRAY_LENGTH(column); i++) {
        column[i] = strtod(text = end, &end);
        if (end == text || column[i] < 0 || (i < 3 && !(column[i] <= UINT32_MAX)))
            return error_set(err, "column %zu of a group is not a valid number", i + 2);
    }
    if (column[1] >= (double)history->filesystem_count)
        return error_set(err, "a group's file system is not listed");
    if (!(group = obtain(history, key)))
        return error_no_memory(err);
    group->summary = (struct io_summary){
        .runs = (uint8_t)fmin(column[0], UINT8_MAX),
        .filesystem = (uint8_t)column[1],
        .last_end_s = (uint32_t)column[2],
        .node_bytes_per_s = (float)column[3],
        .node_ops_per_s = (float)column[4],
        .runtime_s = (float)column[5],
        .read_share = (float)column[6],
    };
    history->forgotten += group->summary.runs == 0;
    history->newest_s = (uint32_t)fmax(history->newest_s, column[2]);
    return 0;
}

static int take_line(void *arg, const char *line, struct error *err)
{
    struct io_history *history = arg;
    bool is_user = record_has_tag(line, "user");
    char name[APPKEY_USER_SIZE] = "";

    if (record_has_tag(line, "group"))
        return take_group(history, line + strlen("group"), err);
    if (!is_user && !record_has_tag(line, "filesystem"))
        return rules_take_line(&history->rules, line, err);
    if (record_parse(line, name_fields, name, err) < 0)
        return -1;
    if (is_user)
        return add_user(history, name) < 0 ? error_no_memory(err) : 0;
    filesystem_index(history, name);
    return 0;
}

struct io_history *io_history_read(const char *state_dir, struct error *err)
{
    struct io_history *history = io_history_create(NULL);

    if (!history) {
        error_format(err, "out of memory");
    } else if (checked_file_read(state_dir, &format, take_line, history, err) < 0) {
        io_history_destroy(history);
        history = NULL;
    }
    return history;
}
