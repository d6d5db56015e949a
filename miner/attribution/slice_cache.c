/* Decides which slices need reducing, and spreads them over threads or shards. */
#include "miner/attribution/slice_cache.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "miner/attribution/slice.h"
#include "miner/attribution/workers.h"
#include "statefiles/record.h"

#define SHARD_HEAD "iogate-slices 2\n"
#define SHARD_END "end\n"
#define LARGEST_SLICE_BYTES (UINT64_C(1) << 29)

struct slice_list {
    struct kb_burst_cache *items;
    size_t count;
    size_t capacity;
};

/* As many slices as there are threads. */
struct slice_batch {
    const struct settings *settings;
    struct kb *handles[WORKERS_MAX];
    struct kb_burst_cache *slices;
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

static struct kb_burst_cache new_entry(const char *filesystem, int64_t slice)
{
    struct kb_burst_cache cached = {.slice = slice};

    TEXT_COPY(cached.filesystem, filesystem);
    return cached;
}

static int add_slice(struct slice_list *list, const struct kb_burst_cache *cached,
                     struct error *err)
{
    if (ARRAY_RESERVE(list->items, list->capacity, list->count + 1) < 0)
        return error_no_memory(err);
    list->items[list->count++] = *cached;
    return 0;
}

static void drop_data(struct kb_burst_cache *slices, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(slices[i].data);
        slices[i].data = NULL;
    }
}

/* 1 if the slice needs no work: it then has its data, unless it has no traffic. A damaged entry
 * is simply made again. */
static int find_cached(const struct miner_input *input, struct kb_burst_cache *cached,
                       struct error *err)
{
    if (slice_stamp(input->kb, input->settings, cached, err) < 0)
        return -1;
    if (cached->fingerprint == 0)
        return 1;

    int status = kb_burst_cache_get(input->kb, cached, err);

    if (status <= 0 || events_check(cached->data, cached->size))
        return status;
    drop_data(cached, 1);
    return 0;
}

int slice_cache_load(const struct miner_input *input, const struct kb_filesystem *filesystem,
                     double from_s, double to_s, struct events *events, struct error *err)
{
    int64_t first = slice_at((int64_t)fmax(from_s * 1000, (double)filesystem->first_ms));
    int64_t last = slice_at((int64_t)fmin(to_s * 1000, (double)filesystem->last_ms - 1));
    int status = 0;

    for (int64_t slice = first; slice <= last && status >= 0; slice++) {
        struct kb_burst_cache cached = new_entry(filesystem->name, slice);

        status = find_cached(input, &cached, err);
        if (status == 0)
            status = slice_reduce(input->kb, input->settings, &cached, err);
        if (status >= 0)
            status = events_decode(events, cached.data, cached.size, err);
        free(cached.data);
    }
    return status;
}

/* A slice's shard follows from its date alone, so shards agree whatever is cached meanwhile. */
static int list_work(const struct miner_input *input, struct miner_shard shard,
                     struct slice_list *work, struct error *err)
{
    for (size_t i = 0; i < input->filesystem_count; i++) {
        const struct kb_filesystem *filesystem = &input->filesystems[i];
        int64_t last = slice_at(filesystem->last_ms - 1);

        for (int64_t slice = slice_at(filesystem->first_ms); slice <= last; slice++) {
            struct kb_burst_cache cached = new_entry(filesystem->name, slice);
            int status = slice % shard.count == shard.index ? find_cached(input, &cached, err) : 1;

            drop_data(&cached, 1);
            if (status < 0 || (status == 0 && add_slice(work, &cached, err) < 0))
                return -1;
        }
    }
    return 0;
}

static int reduce_one(void *arg, size_t task, int worker, struct error *err)
{
    struct slice_batch *round = arg;

    return slice_reduce(round->handles[worker], round->settings, &round->slices[task], err);
}

static void write_slices(FILE *out, const struct kb_burst_cache *slices, size_t count)
{
    for (const struct kb_burst_cache *cached = slices; cached < slices + count; cached++) {
        struct slice_head head = {
            .slice = (int)cached->slice, .stamp = cached->fingerprint, .size = cached->size};

        TEXT_COPY(head.filesystem, cached->filesystem);
        record_print_line(out, "slice", slice_head_fields, &head);
        fwrite(cached->data, 1, cached->size, out);
    }
}

static void report(const struct miner_input *input, size_t done, size_t total)
{
    if (total > 0)
        progress_tell(&input->progress, "days of traffic", done, total);
}

/* Writes the results to `out`, or keeps them if that is NULL. */
static int reduce_shard(const struct miner_input *input, struct miner_shard shard, FILE *out,
                        struct error *err)
{
    struct slice_batch round = {.settings = input->settings, .handles = {input->kb}};
    struct slice_list work = {0};
    int status = list_work(input, shard, &work, err);
    size_t workers = 1, wanted = (size_t)workers_count(input->threads);

    while (workers < wanted && workers < work.count &&
           (round.handles[workers] = kb_open_reader(input->kb)))
        workers++;
    report(input, 0, work.count);
    for (size_t done = 0; done < work.count && status == 0;) {
        size_t count = work.count - done < workers ? work.count - done : workers;

        round.slices = work.items + done;
        status = workers_run((int)workers, count, reduce_one, &round, err);
        if (status == 0 && out)
            write_slices(out, round.slices, count);
        else if (status == 0)
            status = kb_burst_cache_put(input->kb, round.slices, count, err);
        drop_data(round.slices, count);
        report(input, done += count, work.count);
    }
    while (--workers > 0)
        kb_close(round.handles[workers]);
    free(work.items);
    return status;
}

int slice_cache_prepare(const struct miner_input *input, struct error *err)
{
    for (size_t i = 0; i < input->filesystem_count; i++)
        if (kb_burst_cache_drop_before(input->kb, input->filesystems[i].name,
                                       slice_at(input->filesystems[i].first_ms), err) < 0)
            return -1;
    return reduce_shard(input, (struct miner_shard){0, 1}, NULL, err);
}

int slice_cache_export(const struct miner_input *input, struct miner_shard shard, FILE *out,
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
static int read_slice(FILE *in, struct slice_list *list, struct error *err)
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

    struct kb_burst_cache cached = new_entry(head.filesystem, head.slice);

    cached.fingerprint = head.stamp;
    cached.size = head.size;
    if (add_slice(list, &cached, err) < 0)
        return -1;

    uint8_t *data = list->items[list->count - 1].data = malloc(cached.size + 1);

    if (!data)
        return error_no_memory(err);
    if (fread(data, 1, cached.size, in) != cached.size)
        return error_set(err, "the shard's result is cut short");
    return events_check(data, cached.size) ? 1 : error_set(err, "the shard's result is damaged");
}

int slice_cache_import(const struct miner_input *input, FILE *in, struct error *err)
{
    struct slice_list list = {0};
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
