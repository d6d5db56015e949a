/* Spreads intervals over an even time axis. */
#include <math.h>
#include <stdlib.h>

#include "knowledgebase/series/series.h"
#include "knowledgebase/traffic.h"

#define ENOUGH_INTERVALS 32 /* to tell the step */

/* One target's rows, filled from left to right. */
struct row {
    float *read_bytes_per_s;
    float *write_bytes_per_s;
    size_t length;
    int64_t step_ms;
    size_t cell; /* the one being summed */
    int64_t cell_start_ms;
    int64_t known_ms;
    double read_bytes;
    double write_bytes;
};

static inline void put_cell(struct row *row, double read_bytes_per_s, double write_bytes_per_s)
{
    row->read_bytes_per_s[row->cell] = (float)read_bytes_per_s;
    row->write_bytes_per_s[row->cell++] = (float)write_bytes_per_s;
    row->cell_start_ms += row->step_ms;
}

static inline void finish_cell(struct row *row)
{
    double per_s = 2 * row->known_ms >= row->step_ms ? 1000 / (double)row->known_ms : NAN;

    put_cell(row, row->read_bytes * per_s, row->write_bytes * per_s);
    row->known_ms = 0;
    row->read_bytes = row->write_bytes = 0;
}

static inline void spread(struct row *row, const struct traffic_interval *interval)
{
    double per_ms = 1 / (double)(interval->end_ms - interval->start_ms);
    double read_per_ms = (double)interval->read_bytes * per_ms;
    double write_per_ms = (double)interval->write_bytes * per_ms;

    while (row->cell < row->length && row->cell_start_ms < interval->end_ms) {
        int64_t cell_end_ms = row->cell_start_ms + row->step_ms;
        int64_t from_ms =
            interval->start_ms > row->cell_start_ms ? interval->start_ms : row->cell_start_ms;
        int64_t shared_ms =
            (interval->end_ms < cell_end_ms ? interval->end_ms : cell_end_ms) - from_ms;

        if (shared_ms == row->step_ms) {
            put_cell(row, read_per_ms * 1000, write_per_ms * 1000);
            continue;
        }
        if (shared_ms > 0) {
            row->known_ms += shared_ms;
            row->read_bytes += read_per_ms * (double)shared_ms;
            row->write_bytes += write_per_ms * (double)shared_ms;
        }
        if (interval->end_ms < cell_end_ms)
            return;
        finish_cell(row);
    }
}

/* Samples that fall on the cells' edges need no spreading. The series ends with the row. */
static void copy_even(struct row *row, struct series *series)
{
    const struct sample *samples = NULL;
    size_t count = series_skip_even(series, row->step_ms, &samples);
    float *reads = row->read_bytes_per_s + row->cell, *writes = row->write_bytes_per_s + row->cell;
    double per_s = 1000 / (double)row->step_ms;

    for (size_t i = 0; i < count; i++) {
        reads[i] =
            (float)((double)(int64_t)(samples[i + 1].read_bytes - samples[i].read_bytes) * per_s);
        writes[i] =
            (float)((double)(int64_t)(samples[i + 1].write_bytes - samples[i].write_bytes) * per_s);
    }
    row->cell += count;
    row->cell_start_ms += (int64_t)count * row->step_ms;
}

static int fill_row(struct traffic_grid *grid, size_t index, struct series *series,
                    struct error *err)
{
    struct row row = {
        .read_bytes_per_s = grid->read_bytes_per_s + index * grid->length,
        .write_bytes_per_s = grid->write_bytes_per_s + index * grid->length,
        .length = grid->length,
        .step_ms = grid->step_ms,
        .cell_start_ms = grid->start_ms,
    };
    struct traffic_interval interval;
    int status;

    while ((status = series_next(series, &interval, err)) > 0) {
        spread(&row, &interval);
        if (interval.end_ms == row.cell_start_ms)
            copy_even(&row, series);
    }
    while (row.cell < row.length)
        finish_cell(&row);
    return status;
}

static int allocate(struct traffic_grid *grid, struct error *err)
{
    size_t cells;

    if (__builtin_mul_overflow(grid->target_count, grid->length, &cells))
        return error_no_memory(err);
    grid->read_bytes_per_s = reallocarray(NULL, cells ? cells : 1, sizeof(float));
    grid->write_bytes_per_s = reallocarray(NULL, cells ? cells : 1, sizeof(float));
    return grid->read_bytes_per_s && grid->write_bytes_per_s ? 0 : error_no_memory(err);
}

/* Without `visit` it fills the whole grid; with it, one row again and again. */
static int fill(struct kb *kb, const char *filesystem, struct traffic_grid *grid, kb_row_fn *visit,
                void *arg, struct error *err)
{
    struct stored_target *targets = NULL;
    struct series series = {0};
    size_t count = 0;

    if (grid->step_ms <= 0 || grid->start_ms < -SAMPLE_TIME_LIMIT_MS ||
        grid->start_ms > SAMPLE_TIME_LIMIT_MS ||
        grid->length > (size_t)(SAMPLE_TIME_LIMIT_MS / grid->step_ms))
        return error_set(err, "the time axis of a traffic grid is out of range");
    if (kb_view_begin(kb, err) < 0)
        return -1;

    int64_t end_ms = grid->start_ms + (int64_t)grid->length * grid->step_ms;
    int status = store_targets(kb, filesystem, NULL, &targets, &count, err);

    grid->target_count = visit ? 1 : count;
    if (status == 0)
        status = allocate(grid, err);
    for (size_t i = 0; i < count && status == 0; i++) {
        status = series_open(&series, kb, &targets[i], grid->start_ms, end_ms, err);
        if (status == 0)
            status = fill_row(grid, visit ? 0 : i, &series, err);
        if (status == 0 && visit)
            status = visit(arg, targets[i].name.name, grid, err);
    }
    kb_view_end(kb);
    series_close(&series);
    free(targets);
    return status;
}

int kb_traffic_rows(struct kb *kb, const char *filesystem, const struct traffic_grid *axis,
                    kb_row_fn *visit, void *arg, struct error *err)
{
    struct traffic_grid row = {
        .start_ms = axis->start_ms, .step_ms = axis->step_ms, .length = axis->length};
    int status = fill(kb, filesystem, &row, visit, arg, err);

    free(row.read_bytes_per_s);
    free(row.write_bytes_per_s);
    return status;
}

/* Boyer and Moore's vote for the length, in whole seconds, that most intervals have. Leaves
 * start_ms at the start of one such. */
static int vote_on_axis(struct series *series, struct traffic_grid *axis, size_t *seen,
                        struct error *err)
{
    struct traffic_interval interval;
    size_t votes = 0;
    int status;

    while ((status = series_next(series, &interval, err)) > 0) {
        int64_t length_ms = interval.end_ms - interval.start_ms;
        int64_t step_ms = length_ms < 1000 ? 1000 : (length_ms + 500) / 1000 * 1000;

        if (votes == 0)
            *axis = (struct traffic_grid){.start_ms = interval.start_ms, .step_ms = step_ms};
        votes = step_ms == axis->step_ms ? votes + 1 : votes - 1;
        ++*seen;
    }
    return status;
}

int kb_traffic_axis(struct kb *kb, const char *filesystem, int64_t from_ms, int64_t to_ms,
                    struct traffic_grid *axis, struct error *err)
{
    struct stored_target *targets = NULL;
    struct series series = {0};
    size_t count = 0, seen = 0;

    *axis = (struct traffic_grid){0};
    if (kb_view_begin(kb, err) < 0)
        return -1;

    int status = store_targets(kb, filesystem, NULL, &targets, &count, err);

    for (size_t i = 0; i < count && status == 0 && seen < ENOUGH_INTERVALS; i++) {
        status = series_open(&series, kb, &targets[i], from_ms, to_ms, err);
        if (status == 0)
            status = vote_on_axis(&series, axis, &seen, err);
    }
    kb_view_end(kb);
    series_close(&series);
    free(targets);
    if (status == 0 && axis->step_ms > 0) {
        axis->start_ms -=
            (axis->start_ms - from_ms + axis->step_ms - 1) / axis->step_ms * axis->step_ms;
        axis->length = (size_t)((to_ms - axis->start_ms + axis->step_ms - 1) / axis->step_ms);
    }
    return status;
}

struct traffic_grid *kb_traffic_grid(struct kb *kb, const char *filesystem, int64_t start_ms,
                                     int64_t step_ms, size_t length, struct error *err)
{
    struct traffic_grid *grid = malloc(sizeof *grid);

    if (!grid) {
        error_format(err, "out of memory");
        return NULL;
    }
    *grid = (struct traffic_grid){.start_ms = start_ms, .step_ms = step_ms, .length = length};
    if (fill(kb, filesystem, grid, NULL, NULL, err) == 0)
        return grid;
    traffic_grid_destroy(grid);
    return NULL;
}

void traffic_grid_destroy(struct traffic_grid *grid)
{
    if (!grid)
        return;
    free(grid->read_bytes_per_s);
    free(grid->write_bytes_per_s);
    free(grid);
}
