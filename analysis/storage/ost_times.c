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

struct stripe {
    int index;
    size_t mount;
    double file_bytes, file_s;
    size_t file_stripes;
};

struct survey {
    size_t widest;
    struct stripe *stripes;
    size_t count, capacity;
    struct {
        char path[256];
        double bytes;
    } mounts[MAX_MOUNTS];
};

static int take_file(void *arg, const struct darshan_file_row *file, struct error *err)
{
    struct survey *survey = arg;
    size_t width = bitmap_count(file->osts), mount = 0;
    double bytes = file->read_bytes + file->write_bytes;

    while (mount < MAX_MOUNTS && survey->mounts[mount].bytes > 0 &&
           strcmp(survey->mounts[mount].path, file->mount) != 0)
        mount++;
    if (width == 0 || bytes == 0 || mount == MAX_MOUNTS)
        return 0;
    TEXT_COPY(survey->mounts[mount].path, file->mount);
    survey->mounts[mount].bytes += bytes;
    if (width > survey->widest)
        return 0;
    if (ARRAY_RESERVE(survey->stripes, survey->capacity, survey->count + width) < 0)
        return error_no_memory(err);
    for (size_t index = 0; index < 8 * file->osts.size; index++)
        if (bitmap_has(file->osts, index))
            survey->stripes[survey->count++] =
                (struct stripe){(int)index, mount, bytes, file->busy_s, width};
    return 0;
}

static int by_size(const void *a, const void *b)
{
    const struct stripe *left = a, *right = b;

    return (left->file_bytes > right->file_bytes) - (left->file_bytes < right->file_bytes);
}

static int by_ost_then_pace(const void *a, const void *b)
{
    const struct stripe *left = a, *right = b;
    double slower = left->file_s / left->file_bytes - right->file_s / right->file_bytes;

    return left->index != right->index ? left->index - right->index : (slower > 0) - (slower < 0);
}

/* The usual size is that of the file that holds the middle byte, so that many tiny ones do not
 * count. */
static void keep_like_files(struct survey *survey, size_t mount)
{
    double total = 0, passed = 0, usual_bytes = 0;
    size_t kept = 0;

    qsort(survey->stripes, survey->count, sizeof *survey->stripes, by_size);
    for (const struct stripe *stripe = survey->stripes; stripe < survey->stripes + survey->count;
         stripe++)
        total += stripe->mount == mount ? stripe->file_bytes / stripe->file_stripes : 0;
    for (size_t i = 0; i < survey->count && passed < total / 2; i++) {
        usual_bytes = survey->stripes[i].file_bytes;
        passed +=
            survey->stripes[i].mount == mount ? usual_bytes / survey->stripes[i].file_stripes : 0;
    }
    for (const struct stripe *stripe = survey->stripes; stripe < survey->stripes + survey->count;
         stripe++)
        if (stripe->mount == mount && stripe->file_bytes * LIKE_SIZE >= usual_bytes &&
            stripe->file_bytes <= usual_bytes * LIKE_SIZE)
            survey->stripes[kept++] = *stripe;
    survey->count = kept;
    qsort(survey->stripes, survey->count, sizeof *survey->stripes, by_ost_then_pace);
}

/* Leaves each OST's median seconds per byte in `slowness`. */
static void group_by_ost(const struct survey *survey, struct ost_times *times)
{
    for (size_t first = 0, end = 0; first < survey->count; first = end) {
        struct ost_time *ost = &times->osts[times->count++];
        const struct stripe *middle;

        for (; end < survey->count && survey->stripes[end].index == survey->stripes[first].index;
             end++)
            ost->mean_s += survey->stripes[end].file_s;
        middle = &survey->stripes[(first + end - 1) / 2];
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
    struct survey survey = {.widest = (size_t)log->ost_count / MIN_OSTS};
    int status = kb_darshan_files(kb, log->log, take_file, &survey, err);
    double *spare = calloc(survey.count + 1, sizeof *spare);
    size_t mount = 0;

    *times = (struct ost_times){.osts = calloc(survey.count + 1, sizeof *times->osts)};
    if (status == 0 && (!spare || !times->osts))
        status = error_no_memory(err);
    for (size_t i = 1; i < MAX_MOUNTS; i++)
        if (survey.mounts[i].bytes > survey.mounts[mount].bytes)
            mount = i;
    TEXT_COPY(times->mount, survey.mounts[mount].path);
    if (status == 0 && survey.count > 0) {
        keep_like_files(&survey, mount);
        group_by_ost(&survey, times);
    }
    if (times->count >= MIN_OSTS)
        compare_osts(times, spare);
    else
        times->count = 0;
    free(spare);
    free(survey.stripes);
    return status;
}
