/* How long one program's files took on each OST. */
#include "analysis/storage/ost_times.h"

#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"

#define MIN_OSTS 4
#define MIN_FILES 2    /* on an OST: one slow file may be its process's fault */
#define MIN_EXCESS_S 1 /* less is noise, whatever the ratio */
#define LIKE_SIZE 2.0
#define MAX_MOUNTS 16

struct file_stripe {
    int index;
    size_t mount;
    double file_bytes, file_s;
    size_t file_stripes;
};

struct file_times {
    size_t widest;
    struct file_stripe *stripes;
    size_t count, capacity;
    struct {
        char path[256];
        double bytes;
    } mounts[MAX_MOUNTS];
};

static int take_file(void *arg, const struct darshan_file_row *file, struct error *err)
{
    struct file_times *files = arg;
    size_t width = bitmap_count(file->osts), mount = 0;
    double bytes = file->read_bytes + file->write_bytes;

    while (mount < MAX_MOUNTS && files->mounts[mount].bytes > 0 &&
           strcmp(files->mounts[mount].path, file->mount) != 0)
        mount++;
    if (width == 0 || bytes == 0 || mount == MAX_MOUNTS)
        return 0;
    TEXT_COPY(files->mounts[mount].path, file->mount);
    files->mounts[mount].bytes += bytes;
    if (width > files->widest)
        return 0;
    if (ARRAY_RESERVE(files->stripes, files->capacity, files->count + width) < 0)
        return error_no_memory(err);
    for (size_t index = 0; index < 8 * file->osts.size; index++)
        if (bitmap_has(file->osts, index))
            files->stripes[files->count++] =
                (struct file_stripe){(int)index, mount, bytes, file->busy_s, width};
    return 0;
}

static int by_size(const void *a, const void *b)
{
    const struct file_stripe *left = a, *right = b;

    return (left->file_bytes > right->file_bytes) - (left->file_bytes < right->file_bytes);
}

static int by_ost_then_time(const void *a, const void *b)
{
    const struct file_stripe *left = a, *right = b;
    double slower = left->file_s / left->file_bytes - right->file_s / right->file_bytes;

    return left->index != right->index ? left->index - right->index : (slower > 0) - (slower < 0);
}

/* The usual size is that of the file that holds the middle byte, so that many tiny ones do not
 * count. */
static void keep_like_files(struct file_times *files, size_t mount)
{
    double total = 0, passed = 0, usual_bytes = 0;
    size_t kept = 0;

    qsort(files->stripes, files->count, sizeof *files->stripes, by_size);
    for (const struct file_stripe *stripe = files->stripes; stripe < files->stripes + files->count;
         stripe++)
        total += stripe->mount == mount ? stripe->file_bytes / stripe->file_stripes : 0;
    for (size_t i = 0; i < files->count && passed < total / 2; i++) {
        usual_bytes = files->stripes[i].file_bytes;
        passed +=
            files->stripes[i].mount == mount ? usual_bytes / files->stripes[i].file_stripes : 0;
    }
    for (const struct file_stripe *stripe = files->stripes; stripe < files->stripes + files->count;
         stripe++)
        if (stripe->mount == mount && stripe->file_bytes * LIKE_SIZE >= usual_bytes &&
            stripe->file_bytes <= usual_bytes * LIKE_SIZE)
            files->stripes[kept++] = *stripe;
    files->count = kept;
    qsort(files->stripes, files->count, sizeof *files->stripes, by_ost_then_time);
}

/* Leaves each OST's median seconds per byte in `slowness`. */
static void group_by_ost(const struct file_times *files, struct ost_times *times)
{
    for (size_t first = 0, end = 0; first < files->count; first = end) {
        struct ost_time *ost = &times->osts[times->count++];
        const struct file_stripe *middle;

        for (; end < files->count && files->stripes[end].index == files->stripes[first].index;
             end++)
            ost->mean_s += files->stripes[end].file_s;
        middle = &files->stripes[(first + end - 1) / 2];
        *ost = (struct ost_time){middle->index, end - first, ost->mean_s / (end - first),
                                 middle->file_s / middle->file_bytes, false};
    }
}

static void compare_osts(struct ost_times *times, double *spare)
{
    double usual_pace;

    for (size_t i = 0; i < times->count; i++)
        spare[i] = times->osts[i].slowness;
    usual_pace = gsl_stats_median(spare, 1, times->count);
    for (size_t i = 0; i < times->count; i++)
        spare[i] = times->osts[i].mean_s;
    times->median_s = gsl_stats_median(spare, 1, times->count);
    for (struct ost_time *ost = times->osts; ost < times->osts + times->count; ost++) {
        ost->slowness = usual_pace > 0 ? ost->slowness / usual_pace : 1;
        ost->straggles = ost->slowness >= STRAGGLER_SLOWNESS && ost->files >= MIN_FILES &&
                         ost->mean_s - times->median_s >= MIN_EXCESS_S;
    }
}

int ost_times_measure(struct ost_times *times, struct kb *kb, const struct darshan_summary *log,
                      struct error *err)
{
    struct file_times files = {.widest = (size_t)log->ost_count / MIN_OSTS};
    int status = kb_darshan_files(kb, log->log, take_file, &files, err);
    double *spare = calloc(files.count + 1, sizeof *spare);
    size_t mount = 0;

    *times = (struct ost_times){.osts = calloc(files.count + 1, sizeof *times->osts)};
    if (status == 0 && (!spare || !times->osts))
        status = error_no_memory(err);
    for (size_t i = 1; i < MAX_MOUNTS; i++)
        if (files.mounts[i].bytes > files.mounts[mount].bytes)
            mount = i;
    TEXT_COPY(times->mount, files.mounts[mount].path);
    if (status == 0 && files.count > 0) {
        keep_like_files(&files, mount);
        group_by_ost(&files, times);
    }
    if (times->count >= MIN_OSTS)
        compare_osts(times, spare);
    else
        times->count = 0;
    free(spare);
    free(files.stripes);
    return status;
}
