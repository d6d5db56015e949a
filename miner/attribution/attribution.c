/* The default method. Each application's mean rate comes from the file system's totals. For its
 * period it gets candidates among the OSTs' bursts, each is tested against chance, and conflicts
 * between them are then resolved. */
#include <stdlib.h>

#include "miner/attribution/conflicts.h"
#include "miner/attribution/mean_demand.h"
#include "miner/attribution/slice_cache.h"
#include "miner/attribution/workers.h"

#define TESTS_PER_APP 4

/* The work on one file system. */
struct fs_attribution {
    const struct miner_input *input;
    const char *filesystem;
    struct ost_list osts;
    struct events events;
    struct mean_demands demands;
    struct shape_counts *counts;
    struct shape_counts *in_runs[WORKERS_MAX];
    struct app_candidates *entries; /* one for each application */
};

static void choose_runs(struct app_exam *exam)
{
    double shortest_s = run_false_start_s(exam->app);
    struct run newest[CANDIDATE_MAX_RUNS];
    size_t count = 0;

    for (size_t i = exam->app->count; i-- > 0 && count < CANDIDATE_MAX_RUNS;) {
        const struct run *run = &exam->app->runs[i];
        double length_s = run->end_s - run->start_s;
        double known_s = events_known_s(exam->events, run->start_s, run->end_s);

        if (length_s >= shortest_s && known_s > 0 && known_s >= CANDIDATE_KNOWN_SHARE * length_s)
            newest[count++] = *run;
    }
    while (count > 0)
        exam->runs[exam->run_count++] = newest[--count];
}

/* Tests the candidate, and proposes it if it is plausible. */
static int propose(struct app_exam *exam, struct candidate candidate, struct app_candidates *entry)
{
    candidate_test(exam, &candidate);

    bool failed = candidate.members.failed;

    if (candidate.outcome == OUTCOME_PLAUSIBLE && !failed &&
        candidate_list_take(&entry->proposed, &candidate) == 0)
        return 0;
    candidate_reject(entry, &candidate);
    return failed || candidate.outcome == OUTCOME_PLAUSIBLE ? -1 : 0;
}

static int propose_all(struct app_exam *exam, size_t app, const struct shape *seeds,
                       size_t seed_count, struct app_candidates *entry)
{
    struct candidate startup = {
        .app = app, .io_kind = IO_STARTUP, .shape.kind = EVENT_BURST + EVENT_READS};

    for (size_t i = 0; i < 2 * seed_count; i++) {
        struct candidate candidate = {.app = app, .io_kind = IO_TRAIN, .shape = seeds[i / 2]};

        candidate.shape.strict = i % 2 == 0;
        if (train_fit(exam, &candidate) && propose(exam, candidate, entry) < 0)
            return -1;
    }
    if (startup_fit(exam, &startup) && propose(exam, startup, entry) < 0)
        return -1;
    return exam->scratch.failed ? -1 : 0;
}

static int examine_app(void *arg, size_t app, int worker, struct error *err)
{
    struct fs_attribution *work = arg;
    const struct miner_input *input = work->input;
    struct shape_counts **in_runs = &work->in_runs[worker];
    struct shape seeds[SHAPE_MAX_SEEDS];
    struct app_exam exam = {
        .events = &work->events,
        .settings = &input->settings->miner,
        .app = &input->log->apps[app],
        .tests = TESTS_PER_APP * (double)input->log->recurring,
    };

    if (work->entries[app].finished)
        return 0;
    choose_runs(&exam);
    work->entries[app].app = exam.app;
    work->entries[app].examined_runs = (int)exam.run_count;
    if (exam.run_count < 2)
        return 0;
    if (!*in_runs && !(*in_runs = shape_counts_create(NULL)))
        return error_no_memory(err);

    size_t count = shape_counts_seeds(work->counts, *in_runs, exam.runs, exam.run_count, seeds);
    int status = propose_all(&exam, app, seeds, count, &work->entries[app]);

    free(exam.scratch.items);
    return status < 0 ? error_no_memory(err) : 0;
}

/* Of several file systems, the one where it moves most; without a pattern, the best sampled. */
static bool is_better(const struct detection *new, const struct detection *old)
{
    if (new->has_pattern != old->has_pattern)
        return new->has_pattern;
    if (new->has_pattern)
        return pattern_mean_bytes_per_s(&new->pattern) > pattern_mean_bytes_per_s(&old->pattern);
    return new->examined_runs > old->examined_runs;
}

static int report(const struct fs_attribution *work, struct detections *detections,
                  struct error *err)
{
    for (size_t app = 0; app < work->input->log->count; app++) {
        const struct app_candidates *entry = &work->entries[app];
        struct detection detection = {.examined_runs = entry->examined_runs}, earlier;
        struct attributed found = {
            .input = work->input,
            .filesystem = work->filesystem,
            .osts = &work->osts,
            .events = &work->events,
            .candidates = entry->accepted.items,
            .count = entry->accepted.count,
            .closest = entry->closest,
        };

        detection_explain(&found, detection_measure(&found, &detection), &detection);
        mean_demand_apply(&work->demands, &found, app, &detection);
        detections_get(detections, app, &earlier);
        if (is_better(&detection, &earlier) && detections_put(detections, app, &detection, err) < 0)
            return -1;
    }
    return 0;
}

/* Returns what conflicts_resolve does. */
static int run_round(struct fs_attribution *work, int round, struct error *err)
{
    const struct miner_input *input = work->input;

    shape_counts_destroy(work->counts);
    if (!(work->counts = shape_counts_create(&work->events)))
        return error_no_memory(err);
    if (workers_run(workers_count(input->threads), input->log->count, examine_app, work, err) < 0)
        return -1;
    return conflicts_resolve(work->entries, input->log->count, &work->events, round, err);
}

static int examine_filesystem(struct fs_attribution *work, const struct kb_filesystem *filesystem,
                              struct detections *detections, struct error *err)
{
    const struct miner_input *input = work->input;
    const struct run_log *log = input->log;
    int status = 1;

    if (ost_list_read(&work->osts, input->kb, input->settings, filesystem->name, err) < 0 ||
        slice_cache_load(input, filesystem, log->first_s - CANDIDATE_CONTROL_REACH_S,
                         log->last_s + CANDIDATE_CONTROL_REACH_S, &work->events, err) < 0 ||
        mean_demands_estimate(&work->demands, input, &work->events, err) < 0)
        return -1;
    if (!(work->entries = calloc(log->count + 1, sizeof *work->entries)))
        return error_no_memory(err);
    for (int round = 0; round < CONFLICT_ROUNDS && status > 0; round++) {
        status = run_round(work, round, err);
        progress_tell(&input->progress, "rounds of attribution",
                      status == 0 ? CONFLICT_ROUNDS : (size_t)round + 1, CONFLICT_ROUNDS);
    }
    return status < 0 ? -1 : report(work, detections, err);
}

static void work_release(struct fs_attribution *work)
{
    for (size_t app = 0; work->entries && app < work->input->log->count; app++) {
        candidate_list_release(&work->entries[app].proposed);
        candidate_list_release(&work->entries[app].accepted);
        free(work->entries[app].closest);
    }
    for (size_t i = 0; i < WORKERS_MAX; i++)
        shape_counts_destroy(work->in_runs[i]);

    free(work->entries);
    shape_counts_destroy(work->counts);
    mean_demands_release(&work->demands);
    events_release(&work->events);
    ost_list_release(&work->osts);
}

static int examine(const struct miner_input *input, struct detections *detections,
                   struct error *err)
{
    int status = 0;

    for (size_t i = 0; i < input->filesystem_count && status == 0; i++) {
        struct fs_attribution work = {.input = input, .filesystem = input->filesystems[i].name};

        status = examine_filesystem(&work, &input->filesystems[i], detections, err);
        work_release(&work);
    }
    return status;
}

const struct miner_method miner_method_attribution = {
    .name = "attribution",
    .with_metadata = true,
    .prepare = slice_cache_prepare,
    .export_shard = slice_cache_export,
    .import_shard = slice_cache_import,
    .examine = examine,
};
