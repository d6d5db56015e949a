/* Chooses between the inferred and the measured rate, and puts it into the detection. */
#include "miner/metadata/metadata.h"

#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "miner/metadata/rates.h"

struct metadata_work {
    const struct miner_input *input;
    struct detections *detections;
    struct metadata_rate *inferred; /* the highest of each application that has one */
    size_t count, capacity;
};

static struct metadata_rate *find_inferred(const struct metadata_work *work, size_t app)
{
    for (size_t i = 0; i < work->count; i++)
        if (work->inferred[i].app == app)
            return &work->inferred[i];
    return NULL;
}

static int take_inferred(void *arg, const struct metadata_rate *rate, struct error *err)
{
    struct metadata_work *work = arg;
    struct metadata_rate *known = find_inferred(work, rate->app);

    if (!known && ARRAY_RESERVE(work->inferred, work->capacity, work->count + 1) < 0)
        return error_no_memory(err);
    if (!known)
        work->inferred[work->count++] = *rate;
    else if (rate->ops_per_s > known->ops_per_s)
        *known = *rate;
    return 0;
}

static struct detection metadata_alone(const struct metadata_rate *rate, bool is_heavy)
{
    struct detection detection = {
        .examined_runs = rate->examined_runs,
        .supporting_runs = rate->supporting_runs,
        .has_pattern = is_heavy,
        .from_jobstats = rate->from_jobstats,
        .pattern = {.steady = true,
                    .metadata_ops_per_s = rate->ops_per_s,
                    .confidence = rate->confidence},
    };

    TEXT_COPY(detection.pattern.filesystem, rate->filesystem);
    TEXT_COPY(detection.evidence, rate->evidence);
    return detection;
}

static int apply(const struct metadata_work *work, const struct metadata_rate *rate,
                 struct error *err)
{
    bool is_heavy =
        rate->ops_per_s > 0 && rate->ops_per_s >= work->input->settings->forecast.heavy_ops_per_s;
    struct detection bytes, detection;

    detections_get(work->detections, rate->app, &bytes);
    if (!bytes.has_pattern && (is_heavy || bytes.examined_runs == 0)) {
        detection = metadata_alone(rate, is_heavy);
        if (bytes.examined_runs > 0)
            text_append(detection.evidence, sizeof detection.evidence, "\nbytes: %.*s",
                        (int)strcspn(bytes.evidence, "\n"), bytes.evidence);
    } else {
        detection = bytes;
        if (strcmp(bytes.pattern.filesystem, rate->filesystem) == 0)
            detection.pattern.metadata_ops_per_s = rate->ops_per_s;
        text_append(detection.evidence, sizeof detection.evidence, "\nmetadata: %s",
                    rate->evidence);
    }
    return detections_put(work->detections, rate->app, &detection, err);
}

/* An inferred rate yields to job_stats that saw enough runs. */
static int take_measured(void *arg, const struct metadata_rate *rate, struct error *err)
{
    struct metadata_work *work = arg;
    struct metadata_rate *inferred = find_inferred(work, rate->app);

    if (inferred && inferred->ops_per_s > 0 && rate->examined_runs < inferred->examined_runs &&
        rate->examined_runs < work->input->settings->miner.min_runs)
        return 0;
    if (inferred)
        *inferred = work->inferred[--work->count];
    return apply(work, rate, err);
}

int metadata_revise(const struct miner_input *input, bool use_jobstats,
                    struct detections *detections, struct error *err)
{
    struct metadata_work work = {.input = input, .detections = detections};
    int status = md_stats_rates(input, take_inferred, &work, err);

    if (status == 0 && use_jobstats)
        status = mdt_jobstats_rates(input, take_measured, &work, err);
    for (size_t i = 0; i < work.count && status == 0; i++)
        status = apply(&work, &work.inferred[i], err);
    free(work.inferred);
    return status;
}
