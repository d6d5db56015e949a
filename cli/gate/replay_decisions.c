/* iogate replay --decisions: what became of the jobs that got each advice. */
#include <math.h>

#include "analysis/gate/advice_accuracy.h"
#include "cli/gate/replay.h"
#include "common/diag.h"
#include "common/units.h"

#define SIGNIFICANCE 0.05

static const char *const group_columns[] = {
    "decision",         "runs",           "timed_runs",
    "mean_io_slowdown", "sd_io_slowdown", "p95_io_slowdown",
    "max_io_slowdown",  "+p_value",       NULL,
};

static const char *const run_columns[] = {
    "id",       "+label", "user",  "name",        "nodes",    "start",
    "decision", "load",   "limit", "io_slowdown", "load_met", NULL,
};

static void list_groups(struct listing *listing, const struct advice_accuracy *accuracy)
{
    for (int group = 0; group < ADVICE_GROUPS; group++) {
        const struct advice_accuracy_figures *figures = &accuracy->groups[group];

        listing_text(listing, advice_accuracy_group_names[group]);
        listing_count(listing, figures->runs);
        listing_count(listing, figures->timed_runs);
        listing_real(listing, figures->mean);
        listing_real(listing, figures->deviation);
        listing_real(listing, figures->p95);
        listing_real(listing, figures->worst);
        listing_real(listing, group == ADVICE_DELAY ? accuracy->p_value : NAN);
    }
}

static void list_runs(struct listing *listing, const struct advice_accuracy *accuracy)
{
    for (size_t i = 0; i < accuracy->count; i++) {
        const struct judged_run *judged = &accuracy->runs[i];
        const struct measured_run *run = judged->run;

        listing_text(listing, run->id);
        listing_text(listing, run->label);
        listing_text(listing, run->pattern->key.user);
        listing_text(listing, run->pattern->key.name);
        listing_count(listing, run->pattern->key.nodes);
        listing_time(listing, run->start_s);
        listing_text(listing, advice_accuracy_group_names[judged->group]);
        listing_real(listing, judged->load);
        listing_real(listing, judged->limit);
        listing_real(listing, run->slowdown);
        listing_real(listing, run->met.known ? run->met.utilization : NAN);
    }
}

static void conclude(const struct advice_accuracy *accuracy)
{
    const struct advice_accuracy_figures *delay = &accuracy->groups[ADVICE_DELAY];
    const struct advice_accuracy_figures *run = &accuracy->groups[ADVICE_RUN];

    if (accuracy->count < accuracy->starts)
        diag_note("%zu of the %zu recorded starts match no finished run of a heavy application; "
                  "is the job log imported up to today?",
                  accuracy->starts - accuracy->count, accuracy->starts);
    if (isnan(accuracy->p_value))
        diag_note("too early to tell: it takes %d timed runs marked \"delay\" and as many marked "
                  "\"run\", and there are %zu and %zu",
                  ADVICE_MIN_RUNS, delay->timed_runs, run->timed_runs);
    else
        diag_note("jobs marked \"delay\" %s than those marked \"run\": %.2f against %.2f (%s)",
                  accuracy->p_value < SIGNIFICANCE ? "really ran slower"
                                                   : "did not run clearly slower",
                  delay->mean, run->mean, units_chance(accuracy->p_value).text);
}

int replay_decisions(const struct cli *cli, struct kb *kb, const struct replay_request *request,
                     struct error *err)
{
    const struct replay_selection *options = &request->selection;
    struct slowdown_filter filter = {
        .from_s = options->from_s, .to_s = options->to_s, .progress = options->progress};
    struct advice_accuracy accuracy;
    int status = advice_accuracy_read(&accuracy, kb, cli->config.state_dir, cli->config.settings,
                                      &filter, err);

    progress_clear(request->progress);
    if (status == 0 && accuracy.starts == 0)
        status = error_set(err,
                           "the gate has recorded no start of a heavy job%s; load the plugins in "
                           "advise mode, and come back after some weeks",
                           filter.from_s > 0 || filter.to_s > 0 ? " in that time" : "");
    if (status == 0) {
        struct listing *listing =
            listing_create(cli->format, request->by_job ? run_columns : group_columns);

        (request->by_job ? list_runs : list_groups)(listing, &accuracy);
        status = listing_finish(listing, err);
    }
    if (status == 0)
        conclude(&accuracy);
    advice_accuracy_release(&accuracy);
    return status;
}
