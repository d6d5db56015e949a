/* Splits one OST's rates into a slow base, whose steps are streams, and the pulses above it. */
#include "miner/attribution/pulses.h"

#include <math.h>
#include <stdlib.h>

#include "common/array.h"
#include "miner/attribution/layers.h"

/* A sample counts from this share of the capacity; a long one from this much of the OST's time. */
#define FLOOR_SHARE 0.02
#define FLOOR_S 0.25
#define SMALLEST_PULSE_S 0.1 /* at capacity */
#define BLOCK_S 30.0         /* the base has one value for each */
#define ABOVE_BASE 1.5F      /* what stays below this many times the base is its own noise */
#define STEP_RATIO 1.6F      /* of the base, across a rise */
#define CUT_SHARE 0.2F       /* of the peak: lower traffic around it is another's */
#define EDGE_SHARE 0.04F     /* of the peak: a sample at the edge is part of the pulse */
#define MAX_CUTS 3
#define LONGEST_LAYERED_STEP_S 15.0

struct ost_row {
    struct pulse_finder *finder;
    float *rates;
    enum event_direction direction;
    uint16_t pool;
    float floor;
    size_t block_cells;
    size_t blocks;
    size_t window; /* blocks in the longest burst */
    float *levels; /* these three: one for each block */
    float *lows;
    float *base;
};

static inline float lesser(float a, float b)
{
    return a < b ? a : b;
}

/* Gives `b` if `a` is NAN. */
static inline float greater(float a, float b)
{
    return a > b ? a : b;
}

static int add_pulse(const struct ost_row *row, struct pulse_list *lists, struct pulse pulse,
                     struct error *err)
{
    struct pulse_list *list = &lists[row->direction];

    if (ARRAY_RESERVE(list->items, list->capacity, list->count + 1) < 0)
        return error_no_memory(err);
    pulse.pool = row->pool;
    list->items[list->count++] = pulse;
    return 0;
}

/* A block with a pause in it has no level, so that quick bursts are not taken for a stream. */
static float block_level(const struct ost_row *row, size_t block, float if_unknown)
{
    const float *rates = row->rates + block * row->block_cells;
    float sum = 0, low = INFINITY;
    int known = 0;

    for (size_t i = 0; i < row->block_cells; i++) {
        if (rates[i] == 0)
            return 0;
        if (isnan(rates[i]))
            continue;
        sum += rates[i];
        low = lesser(rates[i], low);
        known++;
    }
    if (known == 0)
        return if_unknown;
    return 4 * low * (float)known > sum ? sum / (float)known : low;
}

static void find_levels(struct ost_row *row)
{
    for (size_t i = 0; i < row->blocks; i++)
        row->levels[i] = block_level(row, i, i > 0 ? row->levels[i - 1] : 0);
}

/* Whether any level lasts longer than a burst. */
static bool has_base(const struct ost_row *row)
{
    size_t lasted = 0;

    for (size_t i = 0; i < row->blocks && lasted < row->window; i++)
        lasted = row->levels[i] > row->floor / 2 ? lasted + 1 : 0;
    return lasted == row->window;
}

/* The morphological opening: the highest level that is kept up for a whole window. */
static void find_base(struct ost_row *row)
{
    size_t starts = row->blocks - row->window + 1;

    for (size_t i = 0; i < row->blocks; i++) {
        row->lows[i] = row->levels[i];
        row->base[i] = 0;
    }
    for (size_t shift = 1; shift < row->window; shift++)
        for (size_t i = 0; i < starts; i++)
            row->lows[i] = lesser(row->lows[i], row->levels[i + shift]);
    for (size_t shift = 0; shift < row->window; shift++)
        for (size_t i = 0; i < starts; i++)
            row->base[i + shift] = greater(row->base[i + shift], row->lows[i]);
}

/* A rise is judged across the block that it falls in. */
static int find_rises(struct ost_row *row, struct error *err)
{
    for (size_t i = 1; i + 2 < row->blocks; i++) {
        struct pulse rise = {.start = (float)((i + 1) * row->block_cells),
                             .length = (float)row->block_cells,
                             .size = row->base[i + 2] - row->base[i - 1]};

        if (row->base[i + 1] <= STEP_RATIO * row->base[i - 1] + row->floor || rise.size <= 0)
            continue;
        if (add_pulse(row, &row->finder->of[EVENT_RISE], rise, err) < 0)
            return -1;
        i += 2;
    }
    return 0;
}

static void subtract_base(struct ost_row *row)
{
    for (size_t i = 1; i + 1 < row->blocks; i++) {
        float base = greater(row->base[i], greater(row->base[i - 1], row->base[i + 1]));
        float *rates = row->rates + i * row->block_cells;
        float *sums = row->finder->bases[row->direction] + i * row->block_cells;

        for (size_t cell = 0; base > 0 && cell < row->block_cells; cell++) {
            sums[cell] += isnan(rates[cell]) ? 0 : row->base[i];
            rates[cell] = rates[cell] < ABOVE_BASE * base ? 0 : rates[cell] - base;
        }
    }
}

static int take_base(struct ost_row *row, struct error *err)
{
    find_levels(row);
    if (!has_base(row))
        return 0;
    find_base(row);
    subtract_base(row);
    return find_rises(row, err);
}

static int add_layers(struct ost_row *row, struct pulse whole, size_t from, float under,
                      struct error *err)
{
    struct pulse layers[LAYERS_MAX];
    size_t count =
        whole.cells > 3 ? layers_split(row->rates + from, whole.cells, under, layers) : 0;

    if (count < 2)
        return add_pulse(row, row->finder->layered, whole, err);
    for (struct pulse *layer = layers; layer < layers + count; layer++) {
        layer->cells = (uint16_t)(ceilf(layer->start + layer->length) - floorf(layer->start));
        layer->start += (float)from;
        layer->size *= (float)row->finder->step_s;
        if (add_pulse(row, row->finder->layered, *layer, err) < 0)
            return -1;
    }
    return 0;
}

/* The cells [from, to) stand out. A burst's first and last samples hold only part of a step, so
 * the time that it takes is its volume over the rate of those in between. */
static int measure(struct ost_row *row, size_t from, size_t to, float peak, struct error *err)
{
    const float *rates = row->rates;
    float sum = 0;

    if (from < 2 || to + 2 > row->finder->length || isnan(rates[from - 1] + rates[to]))
        return 0;

    float under =
        lesser(lesser(rates[from - 2], rates[to + 1]), lesser(rates[from - 1], rates[to]));

    under = greater(under, 0);
    peak -= under;
    from -= rates[from - 1] - under > EDGE_SHARE * peak;
    to += rates[to] - under > EDGE_SHARE * peak;
    for (size_t i = from; i < to; i++)
        sum += rates[i] - under;
    if (sum * row->finder->step_s < SMALLEST_PULSE_S * row->finder->capacity_bytes_per_s)
        return 0;

    size_t cells = to - from;
    float first = rates[from] - under, last = rates[to - 1] - under;
    float rate = cells > 2 ? (sum - first - last) / (float)(cells - 2) : peak;
    struct pulse pulse = {
        .start = (float)(from + 1) - lesser(first / rate, 1),
        .length = lesser(sum / rate, (float)cells),
        .size = sum * (float)row->finder->step_s,
        .cells = (uint16_t)lesser((float)cells, UINT16_MAX),
    };

    if (add_pulse(row, &row->finder->of[EVENT_BURST], pulse, err) < 0)
        return -1;
    return row->finder->step_s > LONGEST_LAYERED_STEP_S ? 0
                                                        : add_layers(row, pulse, from, under, err);
}

/* Takes the highest pulses out of a busy stretch, then the highest of what is left, and so on. */
static int cut_stretch(struct ost_row *row, size_t from, size_t to, struct error *err)
{
    float *rates = row->rates;

    for (int cut = 0; cut < MAX_CUTS; cut++) {
        float peak = 0;

        for (size_t i = from; i < to; i++)
            peak = greater(rates[i], peak);
        if (peak <= row->floor)
            break;

        float level = greater(CUT_SHARE * peak, row->floor);

        for (size_t i = from; i < to; i++) {
            size_t first = i;

            for (peak = 0; i < to && rates[i] > level; i++)
                peak = greater(rates[i], peak);
            if (i == first)
                continue;
            if (measure(row, first, i, peak, err) < 0)
                return -1;
            for (size_t cell = first > from ? first - 1 : first; cell <= i && cell < to; cell++)
                rates[cell] = 0;
        }
    }
    return 0;
}

static int find_bursts(struct ost_row *row, struct error *err)
{
    const float *rates = row->rates;
    size_t length = row->finder->length;
    float floor = row->floor;

    for (size_t i = 0; i < length; i++) {
        size_t from = i;

        while (i < length && rates[i] > floor)
            i++;
        if (i > from && cut_stretch(row, from, i, err) < 0)
            return -1;
    }
    return 0;
}

int pulses_find(struct pulse_finder *finder, float *bytes_per_s, enum event_direction direction,
                uint16_t pool, struct error *err)
{
    struct ost_row row = {
        .finder = finder,
        .direction = direction,
        .pool = pool,
        .floor =
            (float)(finder->capacity_bytes_per_s * fmin(FLOOR_SHARE, FLOOR_S / finder->step_s)),
        .block_cells = (size_t)ceil(BLOCK_S / finder->step_s),
    };

    row.rates = bytes_per_s;
    row.blocks = finder->length / row.block_cells;
    row.window = (size_t)fmax(3, EVENT_LONGEST_BURST_S / finder->step_s / (double)row.block_cells);
    if (!finder->scratch && !(finder->scratch = calloc(3 * row.blocks + 1, sizeof(float))))
        return error_no_memory(err);
    row.levels = finder->scratch;
    row.lows = row.levels + row.blocks;
    row.base = row.lows + row.blocks;
    return take_base(&row, err) < 0 ? -1 : find_bursts(&row, err);
}

void pulse_finder_release(struct pulse_finder *finder)
{
    for (size_t i = 0; i < ARRAY_LENGTH(finder->of); i++)
        free(finder->of[i].items);
    for (size_t i = 0; i < ARRAY_LENGTH(finder->layered); i++)
        free(finder->layered[i].items);
    free(finder->scratch);
}
