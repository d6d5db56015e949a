/* From a seed to the shape and period of a train. */
#include <math.h>

#include "miner/attribution/candidate.h"

#define MAX_ON_BEAT 256
#define PEAK_SIZE 1.04
#define PEAK_FOOTPRINT 1.06
#define FEWEST_IN_PEAK 4

/* Leaves the shape's bursts in the subject's scratch. False if they are too few. */
static bool pick(struct subject *subject, const struct shape *shape)
{
    subject->scratch.count = 0;
    for (const struct run *run = subject->runs; run < subject->runs + subject->run_count; run++)
        shape_pick(shape, subject->events, run->start_s, run->end_s, &subject->scratch);
    return subject->scratch.count >= FEWEST_IN_PEAK;
}

/* A loose shape starts strict too, or like bursts of other jobs would pull it away. */
static bool settle_shape(struct subject *subject, struct claim *claim)
{
    bool strict = claim->shape.strict;

    claim->shape.length_s = 0;
    for (int round = 0; round < 3; round++) {
        if (round > 0)
            shape_fit(&claim->shape, &subject->scratch);
        claim->shape.strict = strict || round == 0;
        if (!pick(subject, &claim->shape))
            return false;
    }
    claim->period_s = period_find(subject, &claim->shape, &subject->scratch);
    return true;
}

/* Whether collisions could have made bursts of this shape out of ones like `burst`. */
static bool may_be_original(const struct shape *shape, const struct event *burst)
{
    return burst->owner == 0 && burst->ost_size < 1.15 * shape->ost_size &&
           SHAPE_DISTORTION * burst->ost_size > shape->ost_size &&
           burst->footprint > 0.8 * shape->footprint &&
           burst->footprint < SHAPE_DISTORTION * shape->footprint;
}

/* Lists the possible originals that lie a period from one of the shape's bursts. */
static size_t list_on_beat(const struct subject *subject, const struct claim *claim,
                           const struct event **found)
{
    const struct picks *matches = &subject->scratch;
    double reach_s = train_tolerance_s(claim, 1);
    size_t count = 0, stride = 1 + matches->count / (MAX_ON_BEAT / 3);

    for (size_t i = 0; i < matches->count; i += stride) {
        for (int side = -1; side <= 1; side += 2) {
            double due_s = matches->items[i]->start_s + side * claim->period_s;

            EVENTS_EACH(burst, &subject->events->of[claim->shape.kind], due_s - reach_s,
                        due_s + reach_s)
                if (count < MAX_ON_BEAT && may_be_original(&claim->shape, burst))
                    found[count++] = burst;
        }
    }
    return count;
}

static bool is_twin(const struct event *a, const struct event *b)
{
    return a->ost_size < PEAK_SIZE * b->ost_size && b->ost_size < PEAK_SIZE * a->ost_size &&
           a->footprint < PEAK_FOOTPRINT * b->footprint &&
           b->footprint < PEAK_FOOTPRINT * a->footprint;
}

/* Collided bursts keep the beat as well, and a shape may have settled on them. But they vary, and
 * undisturbed ones are all alike: those are the sharpest peak on that beat. NULL if it has none. */
static const struct event *find_original(const struct subject *subject, const struct claim *claim)
{
    const struct event *found[MAX_ON_BEAT], *best = NULL;
    size_t count = list_on_beat(subject, claim, found);
    double most = 0;

    for (size_t i = 0; i < count; i++) {
        double twins = 0, weight = found[i]->footprint / sqrt((double)found[i]->ost_size);

        for (size_t j = 0; j < count; j++)
            twins += is_twin(found[i], found[j]);
        if (twins >= FEWEST_IN_PEAK && twins * weight > most) {
            most = twins * weight;
            best = found[i];
        }
    }
    return best;
}

bool train_fit(struct subject *subject, struct claim *claim)
{
    if (!settle_shape(subject, claim))
        return false;

    const struct event *original = claim->period_s > 0 ? find_original(subject, claim) : NULL;
    struct claim sharper = *claim;

    if (!original || (fabs(original->ost_size / claim->shape.ost_size - 1) < PEAK_SIZE - 1 &&
                      original->footprint == claim->shape.footprint))
        return true;
    sharper.shape.ost_size = original->ost_size;
    sharper.shape.footprint = original->footprint;
    if (settle_shape(subject, &sharper) && sharper.period_s > 0)
        *claim = sharper;
    return true;
}
