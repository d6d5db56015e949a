/* One file system's traffic, summed over its OSTs. */
#include "miner/aid/totals.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MIN_STEP_MS 1000
#define BLOCK_CELLS 2048
/* A sum stands while this share of the OSTs in service report: a large site always lacks a few. */
#define MIN_REPORTING 0.9

struct totals_block {
    float bytes_per_s[DIRECTION_COUNT][BLOCK_CELLS];
};

struct fs_totals {
    struct kb *kb;
    const struct kb_filesystem *filesystem;
    int64_t step_ms;
    int64_t block_count;
    uint32_t *slots; /* each block's place in the file, from 1; 0 until it is summed */
    uint32_t slot_count;
    FILE *file;
    int64_t loaded; /* the index of `block`, or -1 */
    struct totals_block block;
};

struct fs_totals *totals_create(struct kb *kb, const struct kb_filesystem *filesystem,
                                struct error *err)
{
    struct fs_totals *totals = calloc(1, sizeof(*totals));

    if (!totals) {
        (void)error_no_memory(err);
        return NULL;
    }
    totals->kb = kb;
    totals->filesystem = filesystem;
    totals->step_ms = filesystem->step_ms < MIN_STEP_MS ? MIN_STEP_MS : filesystem->step_ms;
    totals->block_count =
        (filesystem->last_ms - filesystem->first_ms) / totals->step_ms / BLOCK_CELLS + 1;
    totals->loaded = -1;
    totals->slots = calloc((size_t)totals->block_count, sizeof(*totals->slots));
    totals->file = totals->slots ? tmpfile() : NULL;
    if (!totals->file) {
        error_format_errno(err, "cannot create a temporary file in " P_tmpdir);
        totals_destroy(totals);
        return NULL;
    }
    return totals;
}

void totals_destroy(struct fs_totals *totals)
{
    if (!totals)
        return;
    if (totals->file)
        (void)fclose(totals->file);
    free(totals->slots);
    free(totals);
}

double totals_step_s(const struct fs_totals *totals)
{
    return (double)totals->step_ms / 1000;
}

const float *totals_grid_row(const struct traffic_grid *grid, enum aid_direction direction,
                             size_t target)
{
    return (direction == DIRECTION_READ ? grid->read_bytes_per_s : grid->write_bytes_per_s) +
           target * grid->length;
}

static void sum_targets(const struct traffic_grid *grid, enum aid_direction direction, float *sums)
{
    unsigned reporting[BLOCK_CELLS] = {0};
    size_t in_service = 0;

    for (size_t i = 0; i < BLOCK_CELLS; i++)
        sums[i] = 0;
    for (size_t target = 0; target < grid->target_count; target++) {
        const float *row = totals_grid_row(grid, direction, target);
        bool seen = false;

        for (size_t i = 0; i < BLOCK_CELLS; i++) {
            if (isnan(row[i]))
                continue;
            sums[i] += row[i];
            reporting[i]++;
            seen = true;
        }
        in_service += seen;
    }

    double needed = fmax(MIN_REPORTING * (double)in_service, (double)grid->target_count / 2);
    for (size_t i = 0; i < BLOCK_CELLS; i++)
        if (reporting[i] < needed)
            sums[i] = NAN;
}

static struct traffic_grid *read_grid(struct fs_totals *totals, int64_t first_cell, size_t length,
                                      struct error *err)
{
    return kb_traffic_grid(totals->kb, totals->filesystem->name,
                           totals->filesystem->first_ms + first_cell * totals->step_ms,
                           totals->step_ms, length, err);
}

static int sum_block(struct fs_totals *totals, int64_t index, struct error *err)
{
    struct traffic_grid *grid = read_grid(totals, index * BLOCK_CELLS, BLOCK_CELLS, err);
    size_t size = sizeof(totals->block);

    if (!grid)
        return -1;
    for (enum aid_direction direction = 0; direction < DIRECTION_COUNT; direction++)
        sum_targets(grid, direction, totals->block.bytes_per_s[direction]);
    traffic_grid_destroy(grid);
    if (fwrite(&totals->block, size, 1, totals->file) != 1 || fflush(totals->file) != 0)
        return error_errno(err, "cannot write a temporary file in " P_tmpdir);
    totals->slots[index] = ++totals->slot_count;
    return 0;
}

static int load_block(struct fs_totals *totals, int64_t index, struct error *err)
{
    size_t size = sizeof(totals->block);

    totals->loaded = -1;
    if (totals->slots[index] == 0) {
        if (sum_block(totals, index, err) < 0)
            return -1;
    } else if (pread(fileno(totals->file), &totals->block, size,
                     (off_t)((totals->slots[index] - 1) * size)) != (ssize_t)size) {
        return error_errno(err, "cannot read a temporary file in " P_tmpdir);
    }
    totals->loaded = index;
    return 0;
}

/* Returns how many cells touch the range: at least one. */
static size_t locate(const struct fs_totals *totals, double from_s, double to_s,
                     int64_t *first_cell)
{
    double origin_ms = (double)totals->filesystem->first_ms;
    double first = floor((from_s * 1000 - origin_ms) / (double)totals->step_ms);
    double end = ceil((to_s * 1000 - origin_ms) / (double)totals->step_ms);

    *first_cell = (int64_t)first;
    return (size_t)fmax(end - first, 1);
}

int totals_read(struct fs_totals *totals, enum aid_direction direction, double from_s, double to_s,
                struct total_series *series, struct error *err)
{
    int64_t first;

    series->length = locate(totals, from_s, to_s, &first);
    series->start_s = (double)(totals->filesystem->first_ms + first * totals->step_ms) / 1000;
    series->step_s = totals_step_s(totals);
    series->bytes_per_s = calloc(series->length, sizeof(*series->bytes_per_s));
    if (!series->bytes_per_s)
        return error_no_memory(err);
    for (size_t i = 0; i < series->length; i++) {
        int64_t cell = first + (int64_t)i;
        int64_t index = cell / BLOCK_CELLS;

        series->bytes_per_s[i] = NAN;
        if (cell < 0 || index >= totals->block_count)
            continue;
        if (index != totals->loaded && load_block(totals, index, err) < 0) {
            free(series->bytes_per_s);
            series->bytes_per_s = NULL;
            return -1;
        }
        series->bytes_per_s[i] = totals->block.bytes_per_s[direction][cell % BLOCK_CELLS];
    }
    return 0;
}

struct traffic_grid *totals_by_target(struct fs_totals *totals, double from_s, double to_s,
                                      struct error *err)
{
    int64_t first;
    size_t length = locate(totals, from_s, to_s, &first);

    return read_grid(totals, first, length, err);
}
