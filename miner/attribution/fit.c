/* From a seed to the shape and period of a train. */
#include <math.h>

#include "miner/attribution/candidate.h"

#define MAX_IN_PHASE 256
#define PEAK_SIZE 1.04
#define PEAK_FOOTPRINT 1.06
#define FEWEST_IN_PEAK 4

/* Leaves the shape's bursts in the exam's scratch. False if they are too few. */
static bool pick(struct app_exam *exam, const struct shape *shape)
{
    exam->scratch.count = 0;
    for (const struct run *run = exam->runs; run < exam->runs + exam->run_count; run++)
        shape_pick(shape, exam->events, run->start_s, run->end_s, &exam->scratch);
    return exam->scratch.count >= FEWEST_IN_PEAK;
}

/* A loose shape starts strict too, or like bursts of other jobs would pull it away. */
static bool converge_shape(struct app_exam *exam, struct candidate *candidate)
{
    bool strict = candidate->shape.strict;

    candidate->shape.length_s = 0;
    for (int round = 0; round < 3; round++) {
        if (round > 0)
            shape_fit(&candidate->shape, &exam->scratch);
        candidate->shape.strict = strict || round == 0;
        if (!pick(exam, &candidate->shape))
            return false;
    }
    candidate->period_s = period_find(exam, &candidate->shape, &exam->scratch);
    return true;
}

/* Whether collisions could have made bursts of this shape out of ones like `burst`. */
static bool may_be_original(const struct shape *shape, const struct ost_event *burst)
{
    return burst->owner == 0 && burst->ost_size < 1.15 * shape->ost_size &&
           SHAPE_DISTORTION * burst->ost_size > shape->ost_size &&
           burst->footprint > 0.8 * shape->footprint &&
           burst->footprint < SHAPE_DISTORTION * shape->footprint;
}

/* Lists the possible originals that lie a period from one of the shape's bursts. */
static size_t list_in_phase(const struct app_exam *exam, const struct candidate *candidate,
                            const struct ost_event **found)
{
    const struct selection *matches = &exam->scratch;
    double reach_s = train_tolerance_s(candidate, 1);
    size_t count = 0, stride = 1 + matches->count / (MAX_IN_PHASE / 3);

    for (size_t i = 0; i < matches->count; i += stride) {
        for (int side = -1; side <= 1; side += 2) {
            double due_s = matches->items[i]->start_s + side * candidate->period_s;

            EVENTS_EACH(burst, &exam->events->of[candidate->shape.kind], due_s - reach_s,
                        due_s + reach_s)
                if (count < MAX_IN_PHASE && may_be_original(&candidate->shape, burst))
                    found[count++] = burst;
        }
    }
    return count;
}

static bool is_equal(const struct ost_event *a, const struct ost_event *b)
{
    return a->ost_size < PEAK_SIZE * b->ost_size && b->ost_size < PEAK_SIZE * a->ost_size &&
           a->footprint < PEAK_FOOTPRINT * b->footprint &&
           b->footprint < PEAK_FOOTPRINT * a->footprint;
}

/* Collided bursts are in phase as well, and a shape may have settled on them. But they vary, and
 * undisturbed ones are all alike: those are the sharpest peak in that phase. NULL if it has none.
 */
static const struct ost_event *find_original(const struct app_exam *exam,
                                             const struct candidate *candidate)
{
    const struct ost_event *found[MAX_IN_PHASE], *best = NULL;
    size_t count = list_in_phase(exam, candidate, found);
    double most = 0;

    for (size_t i = 0; i < count; i++) {
        double equals = 0, weight = found[i]->footprint / sqrt((double)found[i]->ost_size);

        for (size_t j = 0; j < count; j++)
            equals += is_equal(found[i], found[j]);
        if (equals >= FEWEST_IN_PEAK && equals * weight > most) {
            most = equals * weight;
            best = found[i];
        }
    }
    return best;
}

bool train_fit(struct app_exam *exam, struct candidate *candidate)
{
    if (!converge_shape(exam, candidate))
        return false;

    const struct ost_event *original =
        candidate->period_s > 0 ? find_original(exam, candidate) : NULL;
    struct candidate sharper = *candidate;

    if (!original || (fabs(original->ost_size / candidate->shape.ost_size - 1) < PEAK_SIZE - 1 &&
                      original->footprint == candidate->shape.footprint))
        return true;
    sharper.shape.ost_size = original->ost_size;
    sharper.shape.footprint = original->footprint;
    if (converge_shape(exam, &sharper) && sharper.period_s > 0)
        *candidate = sharper;
    return true;
}
