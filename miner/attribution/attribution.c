/* The default method: each application lays claim to events on the OSTs, each claim is tried
 * against chance, and the claims then compete. docs/attribution.md describes it. */
#include <stdlib.h>

#include "common/array.h"
#include "miner/attribution/conflicts.h"
#include "miner/attribution/findings.h"
#include "miner/attribution/history.h"
#include "miner/attribution/workers.h"

#define TRIALS_PER_APP 4

/* The work on one file system. */
struct inquiry {
    const struct miner_input *input;
    const char *filesystem;
    struct pools pools;
    struct events events;
    struct census *census;
    struct census *tallies[WORKERS_MAX];
    struct contestant *contestants; /* one for each application */
};

static void choose_runs(struct subject *subject)
{
    double shortest_s = run_false_start_s(subject->app);
    struct run newest[CLAIM_MAX_RUNS];
    size_t count = 0;

    for (size_t i = subject->app->count; i-- > 0 && count < CLAIM_MAX_RUNS;) {
        const struct run *run = &subject->app->runs[i];
        double length_s = run->end_s - run->start_s;
        double known_s = events_known_s(subject->events, run->start_s, run->end_s);

        if (length_s >= shortest_s && known_s > 0 && known_s >= CLAIM_KNOWN_SHARE * length_s)
            newest[count++] = *run;
    }
    while (count > 0)
        subject->runs[subject->run_count++] = newest[--count];
}

/* Tries the claim, and enters it for the contest if it is plausible. */
static int file_claim(struct subject *subject, struct claim claim, struct contestant *contestant)
{
    claim_try(subject, &claim);

    bool failed = claim.members.failed;

    if (claim.verdict == VERDICT_PLAUSIBLE && !failed &&
        claim_list_take(&contestant->filed, &claim) == 0)
        return 0;
    contestant_dismiss(contestant, &claim);
    return failed || claim.verdict == VERDICT_PLAUSIBLE ? -1 : 0;
}

static int file_claims(struct subject *subject, size_t app, const struct shape *seeds,
                       size_t seed_count, struct contestant *contestant)
{
    static const struct claim anchors[] = {
        {.habit = HABIT_STREAM, .shape.kind = EVENT_RISE + EVENT_WRITES},
        {.habit = HABIT_STREAM, .shape.kind = EVENT_RISE + EVENT_READS},
        {.habit = HABIT_STARTUP, .shape.kind = EVENT_BURST + EVENT_READS},
    };

    for (size_t i = 0; i < 2 * seed_count; i++) {
        struct claim claim = {.app = app, .habit = HABIT_TRAIN, .shape = seeds[i / 2]};

        claim.shape.strict = i % 2 == 0;
        if (train_fit(subject, &claim) && file_claim(subject, claim, contestant) < 0)
            return -1;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(anchors); i++) {
        struct claim claim = anchors[i];

        claim.app = app;
        if (anchor_fit(subject, &claim) && file_claim(subject, claim, contestant) < 0)
            return -1;
    }
    return subject->scratch.failed ? -1 : 0;
}

static int examine_app(void *arg, size_t app, int worker, struct error *err)
{
    struct inquiry *inquiry = arg;
    const struct miner_input *input = inquiry->input;
    struct census **tally = &inquiry->tallies[worker];
    struct shape seeds[SHAPE_MAX_SEEDS];
    struct subject subject = {
        .events = &inquiry->events,
        .settings = &input->settings->miner,
        .app = &input->log->apps[app],
        .trials = TRIALS_PER_APP * (double)input->log->count,
    };

    if (inquiry->contestants[app].retired)
        return 0;
    choose_runs(&subject);
    inquiry->contestants[app].app = subject.app;
    inquiry->contestants[app].examined_runs = (int)subject.run_count;
    if (subject.run_count < 2)
        return 0;
    if (!*tally && !(*tally = census_create(NULL)))
        return error_no_memory(err);

    size_t count = census_seeds(inquiry->census, *tally, subject.runs, subject.run_count, seeds);
    int status = file_claims(&subject, app, seeds, count, &inquiry->contestants[app]);

    free(subject.scratch.items);
    return status < 0 ? error_no_memory(err) : 0;
}

/* Of several file systems, the one where it moves most; without a pattern, the best sampled. */
static bool is_better(const struct finding *new, const struct finding *old)
{
    if (new->has_pattern != old->has_pattern)
        return new->has_pattern;
    if (new->has_pattern)
        return pattern_mean_bytes_per_s(&new->pattern) > pattern_mean_bytes_per_s(&old->pattern);
    return new->examined_runs > old->examined_runs;
}

static void report(const struct inquiry *inquiry, struct finding *findings)
{
    for (size_t app = 0; app < inquiry->input->log->count; app++) {
        const struct contestant *contestant = &inquiry->contestants[app];
        struct finding finding = {.examined_runs = contestant->examined_runs};
        struct dossier dossier = {
            .input = inquiry->input,
            .filesystem = inquiry->filesystem,
            .pools = &inquiry->pools,
            .events = &inquiry->events,
            .claims = contestant->held.items,
            .count = contestant->held.count,
            .closest = &contestant->closest,
        };

        finding_explain(&dossier, finding_measure(&dossier, &finding), &finding);
        if (is_better(&finding, &findings[app]))
            findings[app] = finding;
    }
}

/* Returns what contest_round does. */
static int hold_round(struct inquiry *inquiry, int round, struct error *err)
{
    const struct miner_input *input = inquiry->input;

    census_destroy(inquiry->census);
    if (!(inquiry->census = census_create(&inquiry->events)))
        return error_no_memory(err);
    if (workers_run(workers_count(input->threads), input->log->count, examine_app, inquiry, err) <
        0)
        return -1;
    return contest_round(inquiry->contestants, input->log->count, &inquiry->events, round, err);
}

static int inquire(struct inquiry *inquiry, const struct kb_filesystem *filesystem,
                   struct finding *findings, struct error *err)
{
    const struct miner_input *input = inquiry->input;
    const struct run_log *log = input->log;
    int status = 1;

    if (pools_read(&inquiry->pools, input->kb, input->settings, filesystem->name, err) < 0 ||
        history_load(input, filesystem, log->first_s - CLAIM_CONTROL_REACH_S,
                     log->last_s + CLAIM_CONTROL_REACH_S, &inquiry->events, err) < 0)
        return -1;
    if (!(inquiry->contestants = calloc(log->count + 1, sizeof *inquiry->contestants)))
        return error_no_memory(err);
    for (int round = 0; round < CONTEST_ROUNDS && status > 0; round++) {
        status = hold_round(inquiry, round, err);
        if (input->progress.report)
            input->progress.report(input->progress.context, "rounds of attribution",
                                   status == 0 ? CONTEST_ROUNDS : (size_t)round + 1,
                                   CONTEST_ROUNDS);
    }
    if (status < 0)
        return -1;
    report(inquiry, findings);
    return 0;
}

static void inquiry_release(struct inquiry *inquiry)
{
    for (size_t app = 0; inquiry->contestants && app < inquiry->input->log->count; app++) {
        claim_list_release(&inquiry->contestants[app].filed);
        claim_list_release(&inquiry->contestants[app].held);
    }
    for (size_t i = 0; i < WORKERS_MAX; i++)
        census_destroy(inquiry->tallies[i]);

    free(inquiry->contestants);
    census_destroy(inquiry->census);
    events_release(&inquiry->events);
    pools_release(&inquiry->pools);
}

static int examine(const struct miner_input *input, struct finding *findings, struct error *err)
{
    int status = 0;

    for (size_t i = 0; i < input->filesystem_count && status == 0; i++) {
        struct inquiry inquiry = {.input = input, .filesystem = input->filesystems[i].name};

        status = inquire(&inquiry, &input->filesystems[i], findings, err);
        inquiry_release(&inquiry);
    }
    return status;
}

const struct miner_method miner_method_attribution = {
    .name = "attribution",
    .prepare = history_prepare,
    .export_shard = history_export,
    .import_shard = history_import,
    .examine = examine,
};
