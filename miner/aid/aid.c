/* AID's method (Liu 2016, 5.3): find a regular train of like bursts in summed traffic, check that
 * it is the application's own, then measure it on the OSTs. */
#include <math.h>
#include <stdlib.h>

#include "common/array.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/ost_list.h"
#include "miner/aid/footprint.h"
#include "miner/aid/scope.h"
#include "miner/math/median.h"
#include "miner/math/optics.h"
#include "miner/method.h"

/* A burst below this share of one OST's capacity harms nobody, however regular it is. */
#define MIN_CAPACITY_SHARE 0.05
#define MIN_CLUSTER_BURSTS 3
#define MEASURED_BURSTS 15

/* Height and area are logarithms, so these are relative differences. No one radius suits both a
 * clean burst among similar neighbours and a low one in noise. */
static const double cluster_radii[] = {0.03, 0.06, 0.12, 0.24};

/* How far a train came through the tests. */
enum aid_stage {
    STAGE_IRREGULAR,
    STAGE_UNSUPPORTED,
    STAGE_OVERRUN,
    STAGE_UNBOUNDED,
    STAGE_CONTESTED,
    STAGE_ACCEPTED,
};

struct aid_candidate {
    enum aid_stage stage;
    struct train train;
    struct scope scope;
    double radius; /* with `cluster`, what finds its bursts again */
    int cluster;
};

struct rank {
    enum aid_stage stage;
    double weight;
};

struct examination {
    const struct miner_settings *settings;
    const struct run_log *log;
    const char *filesystem;
    struct aid_samples samples;
    struct optics_step *ordering;
    int *labels;
    struct aid_candidate best;
};

/* Of two trains that came as far, the one that explains more traffic describes the application. */
static struct rank rank_of(const struct aid_candidate *candidate)
{
    const struct train *train = &candidate->train;
    int runs = train->shown_count + candidate->scope.overrun_runs;

    return (struct rank){candidate->stage, runs ? runs * train->bytes / train->period_s : 0};
}

static bool outranks(struct rank a, struct rank b)
{
    return a.stage != b.stage ? a.stage > b.stage : a.weight > b.weight;
}

static int test_candidate(const struct examination *exam, struct aid_candidate *candidate,
                          struct error *err)
{
    struct train *train = &candidate->train;
    struct scope *scope = &candidate->scope;
    int runs = (int)exam->samples.count;

    if (train_examine(train, &exam->samples, exam->labels, candidate->cluster) < 0)
        return error_no_memory(err);
    if (!miner_has_support(exam->settings, train->shown_count, runs)) {
        candidate->stage = train->shown_count ? STAGE_UNSUPPORTED : STAGE_IRREGULAR;
        return 0;
    }
    if (scope_check(scope, train, &exam->samples, exam->log, exam->settings->scope_periods, err) <
        0)
        return -1;
    if (!miner_has_support(exam->settings, train->shown_count, runs))
        candidate->stage = STAGE_OVERRUN;
    else if (scope->quiet_starts == 0 || scope->quiet_ends == 0)
        candidate->stage = STAGE_UNBOUNDED;
    else
        candidate->stage = scope->other_app ? STAGE_CONTESTED : STAGE_ACCEPTED;
    return 0;
}

static int order_bursts(struct examination *exam, struct error *err)
{
    const struct burst_list *bursts = &exam->samples.bursts;
    struct optics_point *points = calloc(bursts->count, sizeof(*points));
    /* A train leaves at least one burst for each run, so sparser groups are of no interest. */
    size_t min_points = (size_t)fmax(MIN_CLUSTER_BURSTS, (double)exam->samples.count);
    int rc = -1;

    exam->ordering = calloc(bursts->count, sizeof(*exam->ordering));
    exam->labels = calloc(bursts->count, sizeof(*exam->labels));
    if (points && exam->ordering && exam->labels) {
        for (size_t i = 0; i < bursts->count; i++)
            points[i] = (struct optics_point){log(bursts->items[i].height_bytes_per_s),
                                              log(bursts->items[i].bytes)};
        rc = optics_order(points, bursts->count, min_points,
                          cluster_radii[ARRAY_LENGTH(cluster_radii) - 1], exam->ordering);
    }
    free(points);
    return rc < 0 ? error_no_memory(err) : 0;
}

static int choose_train(struct examination *exam, struct error *err)
{
    size_t count = exam->samples.bursts.count;

    if (count < MIN_CLUSTER_BURSTS)
        return 0;
    if (order_bursts(exam, err) < 0)
        return -1;
    for (size_t i = 0; i < ARRAY_LENGTH(cluster_radii); i++) {
        int clusters = optics_cut(exam->ordering, count, cluster_radii[i], exam->labels);

        for (int cluster = 0; cluster < clusters; cluster++) {
            struct aid_candidate candidate = {.radius = cluster_radii[i], .cluster = cluster};

            if (test_candidate(exam, &candidate, err) < 0)
                return -1;
            if (outranks(rank_of(&candidate), rank_of(&exam->best)))
                exam->best = candidate;
        }
    }
    return 0;
}

/* Leaves the best train's label on its bursts in supporting runs only, and counts them. */
static size_t label_best(struct examination *exam)
{
    const struct aid_samples *samples = &exam->samples;
    size_t count = 0;

    optics_cut(exam->ordering, samples->bursts.count, exam->best.radius, exam->labels);
    for (size_t s = 0; s < samples->count; s++) {
        int *labels = exam->labels + samples->items[s].first_burst;

        for (size_t i = 0; i < samples->items[s].burst_count; i++) {
            if (!exam->best.train.shown[s])
                labels[i] = OPTICS_NOISE;
            count += labels[i] == exam->best.cluster;
        }
    }
    return count;
}

/* Takes medians over bursts spread through the runs. Jobs that ran at once share the traffic. */
static int measure_pattern(struct examination *exam, struct pattern *pattern, struct error *err)
{
    const struct aid_samples *samples = &exam->samples;
    const struct aid_sample *sample = samples->items;
    size_t stride = (label_best(exam) + MEASURED_BURSTS - 1) / MEASURED_BURSTS;
    double targets[MEASURED_BURSTS];
    double volumes[MEASURED_BURSTS];
    double rates[MEASURED_BURSTS];
    size_t count = 0;

    pattern->period_s = exam->best.train.period_s;
    for (size_t i = 0, seen = 0; i < samples->bursts.count && stride > 0; i++) {
        struct footprint footprint;

        if (exam->labels[i] != exam->best.cluster || seen++ % stride != 0)
            continue;
        while (i >= sample->first_burst + sample->burst_count)
            sample++;
        if (footprint_measure(&footprint, &samples->finder, &samples->bursts.items[i],
                              pattern->period_s, err) < 0)
            return -1;
        if (footprint.targets == 0)
            continue;
        targets[count] = footprint.targets;
        volumes[count] = footprint.bytes / run_concurrency(sample->run);
        rates[count++] = footprint.bytes_per_s / run_concurrency(sample->run);
    }
    TEXT_COPY(pattern->filesystem, exam->filesystem);
    pattern->footprint = count ? (int)lround(median_of(targets, count)) : 0;
    pattern->burst_bytes = median_of(volumes, count);
    pattern->burst_bytes_per_s = median_of(rates, count);
    return 0;
}

static void explain(const struct examination *exam, struct detection *detection)
{
    const struct aid_candidate *best = &exam->best;
    size_t runs = exam->samples.count;
    char *text = detection->evidence;
    size_t size = sizeof(detection->evidence);

    if (best->stage == STAGE_IRREGULAR) {
        text_append(text, size, "no regular bursts in %zu examined run%s", runs, text_plural(runs));
        return;
    }
    text_append(text, size, "%s on %s every %s in %d of %zu examined run%s",
                exam->samples.finder.direction == DIRECTION_READ ? "reads" : "writes",
                exam->filesystem, units_duration(best->train.period_s).text,
                best->train.shown_count + best->scope.overrun_runs, runs, text_plural(runs));
    if (best->stage == STAGE_UNSUPPORTED)
        text_append(text, size, ", short of the %g%% needed", 100 * exam->settings->min_support);
    if (best->scope.overrun_runs > 0)
        text_append(text, size, "; in %d of those they also occur before or after the run",
                    best->scope.overrun_runs);
    if (best->stage == STAGE_OVERRUN)
        text_append(text, size, ", so they are taken for another job's");
    if (best->stage == STAGE_UNBOUNDED)
        text_append(text, size, "; too little is known around the runs to tell whose they are");
    if (best->stage == STAGE_CONTESTED)
        text_append(text, size, "; they could as well come from %s of %s, which ran with it",
                    best->scope.other_app->key.name, best->scope.other_app->key.user);
    if (best->stage == STAGE_ACCEPTED)
        text_append(text, size, "; seen to begin with %d and to end with %d%s",
                    best->scope.quiet_starts, best->scope.quiet_ends,
                    detection->has_pattern ? "" : ", but not found on any OST");
}

/* Replaces the detection if this file system and direction say more than those before. */
static int report(struct examination *exam, struct detections *detections, size_t app,
                  struct rank *rank, struct error *err)
{
    struct rank own = rank_of(&exam->best);
    struct detection detection;

    detections_get(detections, app, &detection);
    if (detection.examined_runs > 0 && !outranks(own, *rank))
        return 0;
    *rank = own;
    detection = (struct detection){
        .examined_runs = (int)exam->samples.count,
        .supporting_runs = exam->best.train.shown_count,
    };
    if (own.stage == STAGE_ACCEPTED && measure_pattern(exam, &detection.pattern, err) < 0)
        return -1;
    detection.has_pattern = detection.pattern.footprint > 0;
    explain(exam, &detection);
    return detections_put(detections, app, &detection, err);
}

static int examine_filesystem(const struct miner_input *input,
                              const struct kb_filesystem *filesystem, struct detections *detections,
                              struct rank *ranks, struct error *err)
{
    struct wavelet wavelet;
    struct burst_finder finder = {
        .totals = totals_create(input->kb, filesystem, err),
        .wavelet = &wavelet,
    };
    int rc = finder.totals ? ost_list_mean(input->kb, input->settings, filesystem->name,
                                           &finder.min_bytes_per_s, err)
                           : -1;

    finder.min_bytes_per_s *= MIN_CAPACITY_SHARE;
    wavelet_meyer(&wavelet);
    for (size_t i = 0; i < input->log->count * DIRECTION_COUNT && rc == 0; i++) {
        struct examination exam = {
            .settings = &input->settings->miner,
            .log = input->log,
            .filesystem = filesystem->name,
        };
        size_t app = i / DIRECTION_COUNT;

        finder.direction = i % DIRECTION_COUNT;
        if (samples_collect(&exam.samples, &input->log->apps[app], &finder, err) < 0 ||
            choose_train(&exam, err) < 0 || report(&exam, detections, app, &ranks[app], err) < 0)
            rc = -1;
        free(exam.ordering);
        free(exam.labels);
        samples_release(&exam.samples);
    }
    totals_destroy(finder.totals);
    return rc;
}

static int examine(const struct miner_input *input, struct detections *detections,
                   struct error *err)
{
    struct rank *ranks = calloc(input->log->count, sizeof(*ranks));
    int rc = ranks ? 0 : error_no_memory(err);

    for (size_t i = 0; i < input->filesystem_count && rc == 0; i++)
        rc = examine_filesystem(input, &input->filesystems[i], detections, ranks, err);
    free(ranks);
    return rc;
}

const struct miner_method miner_method_aid = {.name = "aid", .examine = examine};
