/* The default method: each application lays claim to events on the OSTs, each claim is tried
 * against chance, and the claims then compete. docs/attribution.md describes it. */
#include <stdlib.h>

#include "common/array.h"
#include "miner/attribution/findings.h"
#include "miner/attribution/history.h"
#include "miner/attribution/workers.h"

#define TRIALS_PER_APP 4

struct claim_list {
    struct claim *items;
    size_t count;
    size_t capacity;
};

struct app_case {
    int examined_runs;
    struct claim_list claims; /* those upheld so far, or else the closest */
};

/* The work on one file system. */
struct inquiry {
    const struct miner_input *input;
    const char *filesystem;
    struct events events;
    struct census *census;
    struct census *tallies[WORKERS_MAX];
    struct app_case *cases;
    struct claim_list all;
};

static void choose_runs(struct subject *subject)
{
    struct run newest[CLAIM_MAX_RUNS];
    size_t count = 0;

    for (size_t i = subject->app->count; i-- > 0 && count < CLAIM_MAX_RUNS;) {
        const struct run *run = &subject->app->runs[i];
        double known_s = events_known_s(subject->events, run->start_s, run->end_s);

        if (known_s > 0 && known_s >= CLAIM_KNOWN_SHARE * (run->end_s - run->start_s))
            newest[count++] = *run;
    }
    while (count > 0)
        subject->runs[subject->run_count++] = newest[--count];
}

static void release_claims(struct claim_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].members.items);
    free(list->items);
    *list = (struct claim_list){0};
}

static bool is_closer(const struct claim *a, const struct claim *b)
{
    if (a->verdict != b->verdict)
        return a->verdict > b->verdict;
    return a->runs[SIGHT_SHOWN] + a->runs[SIGHT_OUTLASTS] >
           b->runs[SIGHT_SHOWN] + b->runs[SIGHT_OUTLASTS];
}

/* Tries the claim, and keeps it if it is upheld or is the closest yet. */
static int file_claim(struct subject *subject, struct claim claim, struct claim_list *list)
{
    claim_try(subject, &claim);

    bool failed = claim.members.failed,
         has_failure = list->count > 0 && list->items->verdict != VERDICT_UPHELD;

    if (claim.verdict != VERDICT_UPHELD) {
        free(claim.members.items);
        claim.members = (struct picks){0};
    }
    if (has_failure && is_closer(&claim, list->items)) {
        *list->items = claim;
    } else if (list->count == 0 || claim.verdict == VERDICT_UPHELD) {
        struct claim *items = reallocarray(list->items, list->count + 1, sizeof claim);

        if (!items) {
            free(claim.members.items);
            return -1;
        }
        list->items = items;
        list->items[list->count++] = claim;
    }
    return failed ? -1 : 0;
}

static int file_claims(struct subject *subject, size_t app, const struct shape *seeds,
                       size_t seed_count, struct claim_list *list)
{
    static const struct claim anchors[] = {
        {.habit = HABIT_STREAM, .shape.kind = EVENT_RISE + EVENT_WRITES},
        {.habit = HABIT_STREAM, .shape.kind = EVENT_RISE + EVENT_READS},
        {.habit = HABIT_STARTUP, .shape.kind = EVENT_BURST + EVENT_READS},
    };

    for (size_t i = 0; i < 2 * seed_count; i++) {
        struct claim claim = {.app = app, .habit = HABIT_TRAIN, .shape = seeds[i / 2]};

        claim.shape.strict = i % 2 == 0;
        if (train_fit(subject, &claim) && file_claim(subject, claim, list) < 0)
            return -1;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(anchors); i++) {
        struct claim claim = anchors[i];

        claim.app = app;
        if (anchor_fit(subject, &claim) && file_claim(subject, claim, list) < 0)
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

    choose_runs(&subject);
    inquiry->cases[app].examined_runs = (int)subject.run_count;
    if (subject.run_count < 2)
        return 0;
    if (!*tally && !(*tally = census_create(NULL)))
        return error_no_memory(err);

    size_t count = census_seeds(inquiry->census, *tally, subject.runs, subject.run_count, seeds);
    int status = file_claims(&subject, app, seeds, count, &inquiry->cases[app].claims);

    free(subject.scratch.items);
    return status < 0 ? error_no_memory(err) : 0;
}

/* Moves every application's claims into one list. */
static int pool_claims(struct inquiry *inquiry, struct error *err)
{
    struct claim_list *all = &inquiry->all;

    for (size_t app = 0; app < inquiry->input->log->count; app++) {
        struct claim_list *own = &inquiry->cases[app].claims;

        if (ARRAY_RESERVE(all->items, all->capacity, all->count + own->count + 1) < 0)
            return error_no_memory(err);
        while (own->count > 0)
            all->items[all->count++] = own->items[--own->count];
    }
    return 0;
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

static int report(const struct inquiry *inquiry, struct finding *findings, struct error *err)
{
    size_t apps = inquiry->input->log->count;
    struct dossier *dossiers = calloc(apps + 1, sizeof *dossiers);

    if (!dossiers)
        return error_no_memory(err);
    for (size_t i = 0; i < inquiry->all.count; i++) {
        struct dossier *dossier = &dossiers[inquiry->all.items[i].app];

        dossier->claims[dossier->count++] = &inquiry->all.items[i];
    }
    for (size_t app = 0; app < apps; app++) {
        struct finding finding = {.examined_runs = inquiry->cases[app].examined_runs};

        dossiers[app].input = inquiry->input;
        dossiers[app].filesystem = inquiry->filesystem;
        finding_explain(&dossiers[app], finding_measure(&dossiers[app], &finding), &finding);
        if (is_better(&finding, &findings[app]))
            findings[app] = finding;
    }
    free(dossiers);
    return 0;
}

static int inquire(struct inquiry *inquiry, const struct kb_filesystem *filesystem,
                   struct finding *findings, struct error *err)
{
    const struct miner_input *input = inquiry->input;
    const struct run_log *log = input->log;

    if (history_load(input, filesystem, log->first_s - CLAIM_CONTROL_REACH_S,
                     log->last_s + CLAIM_CONTROL_REACH_S, &inquiry->events, err) < 0)
        return -1;
    inquiry->census = census_create(&inquiry->events);
    inquiry->cases = calloc(log->count + 1, sizeof *inquiry->cases);
    if (!inquiry->census || !inquiry->cases)
        return error_no_memory(err);
    if (workers_run(workers_count(input->threads), log->count, examine_app, inquiry, err) < 0 ||
        pool_claims(inquiry, err) < 0 ||
        claims_contest(inquiry->all.items, inquiry->all.count, &inquiry->events, err) < 0)
        return -1;
    return report(inquiry, findings, err);
}

static void inquiry_release(struct inquiry *inquiry)
{
    for (size_t app = 0; inquiry->cases && app < inquiry->input->log->count; app++)
        release_claims(&inquiry->cases[app].claims);
    for (size_t i = 0; i < WORKERS_MAX; i++)
        census_destroy(inquiry->tallies[i]);
    release_claims(&inquiry->all);
    free(inquiry->cases);
    census_destroy(inquiry->census);
    events_release(&inquiry->events);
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
