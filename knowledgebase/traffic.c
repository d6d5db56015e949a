/* Lists file systems, targets and intervals. */
#include "knowledgebase/traffic.h"

#include <stdlib.h>

#include "common/array.h"
#include "common/text.h"
#include "knowledgebase/newest.h"
#include "knowledgebase/series/series.h"

/* The usual step is the median of some intervals from each of several places in the history. */
#define STEP_PLACES 15
#define STEPS_PER_PLACE 32

struct steps {
    int64_t lengths_ms[STEP_PLACES * STEPS_PER_PLACE];
    size_t count;
};

static int take_steps(struct kb *kb, const struct stored_target *target, int64_t from_ms,
                      struct steps *steps, struct error *err)
{
    struct series series = {0};
    struct traffic_interval interval;
    int status = series_open(&series, kb, target, from_ms, INT64_MAX, err);

    for (int i = 0; i < STEPS_PER_PLACE && status >= 0; i++) {
        if ((status = series_next(&series, &interval, err)) > 0)
            steps->lengths_ms[steps->count++] = interval.end_ms - interval.start_ms;
    }
    series_close(&series);
    return status < 0 ? -1 : 0;
}

static int compare_lengths(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static int find_step(struct kb *kb, struct kb_filesystem *filesystem, struct error *err)
{
    struct stored_target *targets;
    struct steps steps = {.count = 0};
    size_t count;
    int status = store_targets(kb, filesystem->name, NULL, &targets, &count, err);

    for (int i = 0; i < STEP_PLACES && count > 0 && status == 0; i++) {
        const struct stored_target *target = &targets[(size_t)i * count / STEP_PLACES];
        int64_t last_ms =
            target->last_ms < filesystem->last_ms ? target->last_ms : filesystem->last_ms;
        int64_t into_ms = (last_ms - target->first_ms) * i / STEP_PLACES;

        status = take_steps(kb, target, target->first_ms + into_ms, &steps, err);
    }
    for (size_t i = 0; i < count && steps.count == 0 && status == 0; i++)
        status = take_steps(kb, &targets[i], 0, &steps, err);
    qsort(steps.lengths_ms, steps.count, sizeof *steps.lengths_ms, compare_lengths);
    filesystem->step_ms = steps.lengths_ms[steps.count / 2];
    free(targets);
    return status;
}

static int list_filesystems(struct kb *kb, struct kb_filesystem **filesystems, size_t *count,
                            struct error *err)
{
    sqlite3_stmt *row =
        db_query(kb, err,
                 "SELECT filesystem, count(*), min(first_ms) FROM target"
                 " WHERE first_ms IS NOT NULL GROUP BY filesystem ORDER BY filesystem",
                 "");
    size_t capacity = 0;
    int status;

    while ((status = db_row(kb, row, err)) > 0) {
        struct kb_filesystem filesystem = {
            .target_count = (size_t)sqlite3_column_int64(row, 1),
            .first_ms = sqlite3_column_int64(row, 2),
        };

        TEXT_COPY(filesystem.name, db_text(row, 0));
        if (ARRAY_RESERVE(*filesystems, capacity, *count + 1) < 0)
            status = error_no_memory(err);
        else if ((status = newest_ms(kb, "SELECT " NEWEST_SAMPLE, filesystem.name,
                                     &filesystem.last_ms, err)) == 0)
            status = find_step(kb, &filesystem, err);
        if (status < 0)
            break;
        (*filesystems)[(*count)++] = filesystem;
    }
    sqlite3_reset(row);
    return status;
}

int kb_filesystems(struct kb *kb, struct kb_filesystem **filesystems, size_t *count,
                   struct error *err)
{
    *filesystems = NULL;
    *count = 0;
    /* The outer query stays open throughout, which gives the inner ones the same view. */
    if (list_filesystems(kb, filesystems, count, err) == 0)
        return 0;
    free(*filesystems);
    *filesystems = NULL;
    *count = 0;
    return -1;
}

int kb_targets(struct kb *kb, const char *filesystem, struct target_name **targets, size_t *count,
               struct error *err)
{
    struct stored_target *stored;

    *targets = NULL;
    if (store_targets(kb, filesystem, NULL, &stored, count, err) < 0)
        return -1;
    *targets = calloc(*count + 1, sizeof **targets);
    for (size_t i = 0; *targets && i < *count; i++)
        (*targets)[i] = stored[i].name;
    free(stored);
    return *targets ? 0 : error_no_memory(err);
}

/* One target's next interval, in a heap that has the earliest on top. */
struct head {
    struct traffic_interval interval;
    struct series *series; /* in one array, in order of name */
};

static bool comes_first(const struct head *a, const struct head *b)
{
    if (a->interval.start_ms != b->interval.start_ms)
        return a->interval.start_ms < b->interval.start_ms;
    return a->series < b->series;
}

static void sift_down(struct head *heap, size_t count, size_t at)
{
    struct head moving = heap[at];

    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && comes_first(&heap[child + 1], &heap[child]);
        if (!comes_first(&heap[child], &moving))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static int visit_in_order(struct series *series, size_t series_count, kb_interval_fn *visit,
                          void *arg, struct error *err)
{
    struct head *heap = calloc(series_count + 1, sizeof *heap);
    size_t count = 0;
    int status = heap ? 0 : error_no_memory(err);

    for (size_t i = 0; i < series_count && status >= 0; i++) {
        heap[count].series = &series[i];
        status = series_next(&series[i], &heap[count].interval, err);
        count += status > 0;
    }
    for (size_t i = count / 2; i > 0; i--)
        sift_down(heap, count, i - 1);
    while (status >= 0 && count > 0 && (status = visit(arg, &heap->interval, err)) >= 0) {
        status = series_next(heap->series, &heap->interval, err);
        if (status == 0)
            *heap = heap[--count];
        sift_down(heap, count, 0);
    }
    free(heap);
    return status < 0 ? -1 : 0;
}

static int visit_targets(struct kb *kb, const struct kb_traffic_filter *filter,
                         kb_interval_fn *visit, void *arg, struct error *err)
{
    struct stored_target *targets;
    size_t count;

    if (store_targets(kb, filter->filesystem, filter->target, &targets, &count, err) < 0)
        return -1;

    struct series *series = calloc(count + 1, sizeof *series);
    int64_t to_ms = filter->to_ms ? filter->to_ms : INT64_MAX;
    int status = series ? 0 : error_no_memory(err);

    for (size_t i = 0; i < count && status == 0; i++)
        status = series_open(&series[i], kb, &targets[i], filter->from_ms, to_ms, err);
    if (status == 0)
        status = visit_in_order(series, count, visit, arg, err);
    for (size_t i = 0; series && i < count; i++)
        series_close(&series[i]);
    free(series);
    free(targets);
    return status;
}

int kb_traffic_each(struct kb *kb, const struct kb_traffic_filter *filter, kb_interval_fn *visit,
                    void *arg, struct error *err)
{
    if (kb_view_begin(kb, err) < 0)
        return -1;

    int status =
        visit_targets(kb, filter ? filter : &(struct kb_traffic_filter){0}, visit, arg, err);

    kb_view_end(kb);
    return status;
}
