/* Decides which slices need reducing, and spreads them over threads or shards. */
#include "miner/attribution/history.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "miner/attribution/slice.h"
#include "miner/attribution/workers.h"
#include "statefiles/record.h"

#define SHARD_HEAD "iogate-slices 1\n"
#define SHARD_END "end\n"
#define LARGEST_SLICE_BYTES (UINT64_C(1) << 29)

struct digest_list {
    struct kb_burst_cache *items;
    size_t count;
    size_t capacity;
};

/* As many slices as there are threads. */
struct round {
    const struct settings *settings;
    struct kb *handles[WORKERS_MAX];
    struct kb_burst_cache *digests;
};

/* The line in front of each slice's data in a shard's file. */
struct slice_head {
    char filesystem[FILESYSTEM_NAME_SIZE];
    int slice;
    uint64_t stamp;
    uint64_t size;
};

static const struct field slice_head_fields[] = {
    FIELD(TEXT, slice_head, filesystem),
    FIELD(INT, slice_head, slice),
    FIELD(U64, slice_head, stamp),
    FIELD(U64, slice_head, size),
    {0},
};

static int64_t slice_at(int64_t time_ms)
{
    return time_ms / (SLICE_S * 1000);
}

static struct kb_burst_cache name_digest(const char *filesystem, int64_t slice)
{
    struct kb_burst_cache digest = {.slice = slice};

    TEXT_COPY(digest.filesystem, filesystem);
    return digest;
}

static int add_digest(struct digest_list *list, const struct kb_burst_cache *digest,
                      struct error *err)
{
    if (ARRAY_RESERVE(list->items, list->capacity, list->count + 1) < 0)
        return error_no_memory(err);
    list->items[list->count++] = *digest;
    return 0;
}

static void drop_data(struct kb_burst_cache *digests, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(digests[i].data);
        digests[i].data = NULL;
    }
}

/* 1 if the slice needs no work: it then has its data, unless it has no traffic. A damaged digest
 * is simply made again. */
static int find_kept(const struct miner_input *input, struct kb_burst_cache *digest,
                     struct error *err)
{
    if (slice_stamp(input->kb, input->settings, digest, err) < 0)
        return -1;
    if (digest->stamp == 0)
        return 1;

    int status = kb_burst_cache_get(input->kb, digest, err);

    if (status <= 0 || events_check(digest->data, digest->size))
        return status;
    drop_data(digest, 1);
    return 0;
}

int history_load(const struct miner_input *input, const struct kb_filesystem *filesystem,
                 double from_s, double to_s, struct events *events, struct error *err)
{
    int64_t first = slice_at((int64_t)fmax(from_s * 1000, (double)filesystem->first_ms));
    int64_t last = slice_at((int64_t)fmin(to_s * 1000, (double)filesystem->last_ms - 1));
    int status = 0;

    for (int64_t slice = first; slice <= last && status >= 0; slice++) {
        struct kb_burst_cache digest = name_digest(filesystem->name, slice);

        status = find_kept(input, &digest, err);
        if (status == 0)
            status = slice_reduce(input->kb, input->settings, &digest, err);
        if (status >= 0)
            status = events_decode(events, digest.data, digest.size, err);
        free(digest.data);
    }
    return status;
}

/* A slice's shard follows from its date alone, so shards agree whatever is kept meanwhile. */
static int list_work(const struct miner_input *input, struct miner_shard shard,
                     struct digest_list *work, struct error *err)
{
    for (size_t i = 0; i < input->filesystem_count; i++) {
        const struct kb_filesystem *filesystem = &input->filesystems[i];
        int64_t last = slice_at(filesystem->last_ms - 1);

        for (int64_t slice = slice_at(filesystem->first_ms); slice <= last; slice++) {
            struct kb_burst_cache digest = name_digest(filesystem->name, slice);
            int status = slice % shard.count == shard.index ? find_kept(input, &digest, err) : 1;

            drop_data(&digest, 1);
            if (status < 0 || (status == 0 && add_digest(work, &digest, err) < 0))
                return -1;
        }
    }
    return 0;
}

static int reduce_one(void *arg, size_t task, int worker, struct error *err)
{
    struct round *round = arg;

    return slice_reduce(round->handles[worker], round->settings, &round->digests[task], err);
}

static void write_slices(FILE *out, const struct kb_burst_cache *digests, size_t count)
{
    for (const struct kb_burst_cache *digest = digests; digest < digests + count; digest++) {
        struct slice_head head = {
            .slice = (int)digest->slice, .stamp = digest->stamp, .size = digest->size};

        TEXT_COPY(head.filesystem, digest->filesystem);
        record_print_line(out, "slice", slice_head_fields, &head);
        fwrite(digest->data, 1, digest->size, out);
    }
}

static void report(const struct miner_input *input, size_t done, size_t total)
{
    if (input->progress.report && total > 0)
        input->progress.report(input->progress.context, "days of traffic", done, total);
}

/* Writes the results to `out`, or keeps them if that is NULL. */
static int reduce_shard(const struct miner_input *input, struct miner_shard shard, FILE *out,
                        struct error *err)
{
    struct round round = {.settings = input->settings, .handles = {input->kb}};
    struct digest_list work = {0};
    int status = list_work(input, shard, &work, err);
    size_t workers = 1, wanted = (size_t)workers_count(input->threads);

    while (workers < wanted && workers < work.count &&
           (round.handles[workers] = kb_open_reader(input->kb)))
        workers++;
    report(input, 0, work.count);
    for (size_t done = 0; done < work.count && status == 0;) {
        size_t count = work.count - done < workers ? work.count - done : workers;

        round.digests = work.items + done;
        status = workers_run((int)workers, count, reduce_one, &round, err);
        if (status == 0 && out)
            write_slices(out, round.digests, count);
        else if (status == 0)
            status = kb_burst_cache_put(input->kb, round.digests, count, err);
        drop_data(round.digests, count);
        report(input, done += count, work.count);
    }
    while (--workers > 0)
        kb_close(round.handles[workers]);
    free(work.items);
    return status;
}

int history_prepare(const struct miner_input *input, struct error *err)
{
    for (size_t i = 0; i < input->filesystem_count; i++)
        if (kb_burst_cache_drop_before(input->kb, input->filesystems[i].name,
                                       slice_at(input->filesystems[i].first_ms), err) < 0)
            return -1;
    return reduce_shard(input, (struct miner_shard){0, 1}, NULL, err);
}

int history_export(const struct miner_input *input, struct miner_shard shard, FILE *out,
                   struct error *err)
{
    if (shard.index < 0 || shard.index >= shard.count)
        return error_set(err, "there is no shard %d among %d", shard.index, shard.count);
    fputs(SHARD_HEAD, out);
    if (reduce_shard(input, shard, out, err) < 0)
        return -1;
    fputs(SHARD_END, out);
    return fflush(out) != 0 || ferror(out) ? error_errno(err, "cannot write the shard's result")
                                           : 0;
}

/* 1 after a slice, 0 at the end, or -1. */
static int read_slice(FILE *in, struct digest_list *list, struct error *err)
{
    struct slice_head head = {0};
    char line[512];

    if (!fgets(line, sizeof line, in) || !strchr(line, '\n'))
        return error_set(err, "the shard's result is cut short");
    if (strcmp(line, SHARD_END) == 0)
        return 0;
    line[strcspn(line, "\n")] = '\0';
    if (!record_has_tag(line, "slice") || record_parse(line, slice_head_fields, &head, err) < 0 ||
        head.size > LARGEST_SLICE_BYTES)
        return error_set(err, "the shard's result is damaged");

    struct kb_burst_cache digest = name_digest(head.filesystem, head.slice);

    digest.stamp = head.stamp;
    digest.size = head.size;
    if (add_digest(list, &digest, err) < 0)
        return -1;

    uint8_t *data = list->items[list->count - 1].data = malloc(digest.size + 1);

    if (!data)
        return error_no_memory(err);
    if (fread(data, 1, digest.size, in) != digest.size)
        return error_set(err, "the shard's result is cut short");
    return events_check(data, digest.size) ? 1 : error_set(err, "the shard's result is damaged");
}

int history_import(const struct miner_input *input, FILE *in, struct error *err)
{
    struct digest_list list = {0};
    char line[sizeof SHARD_HEAD];
    int status;

    if (!fgets(line, sizeof line, in) || strcmp(line, SHARD_HEAD) != 0)
        return error_set(err, "this is not the result of a shard of this version of iogate");
    do
        status = read_slice(in, &list, err);
    while (status > 0);
    if (status == 0 && list.count > 0)
        status = kb_burst_cache_put(input->kb, list.items, list.count, err);
    drop_data(list.items, list.count);
    free(list.items);
    return status;
}
