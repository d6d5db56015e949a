/* Reads a pulse as a series of plateaus. Each step up opens a layer, and each step down closes the
 * open layer that has about its height. */
#include "miner/attribution/layers.h"

#include <math.h>

#define STEP_RATIO 1.35F /* between plateaus; less is noise */
#define MAX_PLATEAUS 48

struct plateau {
    float level;
    size_t from;
    size_t cells;
};

struct stack {
    struct pulse *layers; /* an open one has no length yet, and its height as its size */
    size_t count;
};

/* With an empty one at each end. 0 if there are too many. */
static size_t find_plateaus(const float *rates, size_t cells, float under, struct plateau *plateaus)
{
    size_t count = 1;

    plateaus[0] = (struct plateau){0};
    for (size_t i = 0; i < cells;) {
        size_t from = i;
        float sum = rates[i++] - under;

        for (; i < cells; i++) {
            float scaled = (rates[i] - under) * (float)(i - from);

            if (scaled > STEP_RATIO * sum || STEP_RATIO * scaled < sum)
                break;
            sum += rates[i] - under;
        }
        if (count + 1 == MAX_PLATEAUS)
            return 0;
        plateaus[count++] = (struct plateau){sum / (float)(i - from), from, i - from};
    }
    plateaus[count] = (struct plateau){.from = cells};
    return count + 1;
}

/* A single sample between two levels is the step from one to the other. */
static bool is_slope(const struct plateau *plateau)
{
    return plateau->cells == 1 &&
           (plateau->level - plateau[-1].level) * (plateau[1].level - plateau->level) > 0;
}

/* Closes layers until about `drop` is gone. */
static void step_down(struct stack *stack, float time, float drop, float level)
{
    do {
        struct pulse *best = NULL;

        for (struct pulse *layer = stack->layers; layer < stack->layers + stack->count; layer++)
            if (layer->length == 0 &&
                (!best || fabsf(layer->size - drop) < fabsf(best->size - drop)))
                best = layer;
        if (!best || (level > 0 && best->size > 2 * drop))
            return;
        drop -= best->size;
        best->length = time - best->start > 0.5F ? time - best->start : 0.5F;
        best->size *= best->length;
    } while (level == 0 || drop > (STEP_RATIO - 1) * level);
}

size_t layers_split(const float *rates, size_t count, float under, struct pulse layers[LAYERS_MAX])
{
    struct plateau plateaus[MAX_PLATEAUS];
    size_t plateau_count = find_plateaus(rates, count, under, plateaus);
    struct stack stack = {.layers = layers};

    for (size_t last = 0, i = 1; i < plateau_count; i++) {
        if (i + 1 < plateau_count && is_slope(&plateaus[i]))
            continue;

        float change = plateaus[i].level - plateaus[last].level, time = (float)plateaus[i].from;

        if (change == 0)
            return 0;
        for (size_t slope = last + 1; slope < i; slope++)
            time -= (plateaus[slope].level - plateaus[last].level) / change;
        if (change < 0)
            step_down(&stack, time, -change, plateaus[i].level);
        else if (stack.count == LAYERS_MAX)
            return 0;
        else
            layers[stack.count++] = (struct pulse){.start = time, .size = change};
        last = i;
    }
    return stack.count;
}
