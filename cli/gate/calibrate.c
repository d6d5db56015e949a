/* iogate calibrate: learns AID's weights and limits from the history, and hands them over. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "admin/control_edit.h"
#include "analysis/gate/calibrate.h"
#include "analysis/storage/latency.h"
#include "analysis/storage/regime.h"
#include "cli/commands.h"
#include "cli/range.h"
#include "common/array.h"
#include "common/clock.h"
#include "common/diag.h"
#include "common/units.h"
#include "knowledgebase/events.h"
#include "knowledgebase/ost_list.h"

/* Enough for a fit, and it keeps one busy application from outvoting the others. */
#define MAX_RUNS_PER_APPLICATION 200

struct study {
    const struct cli *cli;
    struct slowdowns slowdowns;
    struct calibrate_result result;
};

struct view {
    const char *name;
    const char *const *columns;
    void (*list)(struct listing *listing, const struct study *study);
};

struct request {
    struct slowdown_filter filter;
    double max_slowdown;
    const struct view *view;
    bool dry_run;
};

static const char *const fit_columns[] = {
    "verdict", "+runs",         "training_runs",  "held_out_runs",  "+outliers",
    "error",   "default_error", "constant_error", "at_start_error", NULL,
};

static void list_fit(struct listing *listing, const struct study *study)
{
    const struct calibrate_result *result = &study->result;

    listing_text(listing, calibrate_verdict_names[result->verdict]);
    listing_count(listing, study->slowdowns.count);
    listing_count(listing, result->training_runs);
    listing_count(listing, result->held_out_runs);
    listing_count(listing, result->outliers);
    listing_real(listing, result->error);
    listing_real(listing, result->default_error);
    listing_real(listing, result->constant_error);
    listing_real(listing, result->at_start_error);
}

static const char *const weight_columns[] = {"band", "load_from", "load_to", "weight", NULL};

static void list_weights(struct listing *listing, const struct study *study)
{
    const struct calibration *calibration = &study->result.calibration;

    for (int band = 0; band < calibration->bands; band++) {
        listing_integer(listing, band);
        listing_real(listing, (double)band / calibration->bands);
        listing_real(listing, (band + 1.0) / calibration->bands);
        listing_real(listing, calibration->weights[band]);
    }
}

static const char *const limit_columns[] = {
    "demand_from", "demand_to",   "io_share_from", "io_share_to",
    "runs",        "sensitivity", "limit",         NULL,
};

static void list_limits(struct listing *listing, const struct study *study)
{
    const struct calibration *calibration = &study->result.calibration;
    double impact_factor = study->cli->config.settings->policy.aid.impact_factor;

    for (int i = 0; calibration->bands && i < CALIBRATION_CLASSES * CALIBRATION_CLASSES; i++) {
        struct calibration_cell cell = {i / CALIBRATION_CLASSES, i % CALIBRATION_CLASSES};
        double demand_to = calibration_demand_edges[cell.demand + 1];

        listing_real(listing, calibration_demand_edges[cell.demand]);
        listing_real(listing, isfinite(demand_to) ? demand_to : NAN);
        listing_real(listing, calibration_share_edges[cell.share]);
        listing_real(listing, calibration_share_edges[cell.share + 1]);
        listing_count(listing, study->result.cell_runs[cell.demand][cell.share]);
        listing_real(listing, calibration->sensitivities[cell.demand][cell.share]);
        listing_real(listing, calibration_limit(calibration, cell, impact_factor));
    }
}

static const char *const run_columns[] = {
    "id",        "user",    "name", "nodes",    "start",         "+end",     "bursts",
    "+period_s", "burst_s", "io_s", "slowdown", "load_at_start", "load_met", NULL,
};

static void list_runs(struct listing *listing, const struct study *study)
{
    for (size_t i = 0; i < study->slowdowns.count; i++) {
        const struct measured_run *run = &study->slowdowns.runs[i];

        listing_text(listing, run->id);
        listing_text(listing, run->pattern->key.user);
        listing_text(listing, run->pattern->key.name);
        listing_integer(listing, run->pattern->key.nodes);
        listing_time(listing, run->start_s);
        listing_time(listing, run->end_s);
        listing_integer(listing, run->bursts);
        listing_seconds(listing, run->period_s);
        listing_seconds(listing, run->burst_s);
        listing_seconds(listing, run->io_s);
        listing_real(listing, run->slowdown);
        listing_real(listing, run->at_start.known ? run->at_start.utilization : NAN);
        listing_real(listing, run->met.known ? run->met.utilization : NAN);
    }
}

static const struct view views[] = {
    {"fit", fit_columns, list_fit},
    {"weights", weight_columns, list_weights},
    {"limits", limit_columns, list_limits},
    {"runs", run_columns, list_runs},
};

static int check_verdict(const struct study *study, struct error *err)
{
    const struct calibrate_result *result = &study->result;

    switch (result->verdict) {
    case CALIBRATE_TOO_FEW_RUNS:
        return error_set(err,
                         "a fit needs %d timed runs of heavy applications, and has %zu (of %zu "
                         "in the range); import more history",
                         CALIBRATE_MIN_RUNS, result->training_runs + result->held_out_runs,
                         study->slowdowns.count);
    case CALIBRATE_NO_CONTENTION:
        return error_set(err,
                         "fewer than %d of the %zu training runs were slowed by %.0f%%, so there "
                         "is no contention to learn from",
                         CALIBRATE_MIN_SLOWED_RUNS, result->training_runs,
                         100 * (CALIBRATE_SLOWED - 1));
    case CALIBRATE_NO_BETTER:
        return error_set(err,
                         "the fit is not clearly better on the held-out runs: its error is %.2f, "
                         "against %.2f with the defaults and %.2f when ignoring the load",
                         result->error, result->default_error, result->constant_error);
    default:
        return 0;
    }
}

static void take_calibration(struct control *control, const struct config *config, const void *arg)
{
    const struct calibration *calibration = arg;
    const struct settings *loaded = &control->settings;

    (void)config;
    control->calibration = *calibration;
    if (calibration->bands == 0)
        return;
    control->calibration.made_s = clock_now_s();
    if (loaded->load.bands != calibration->bands)
        diag_warning("load.bands has changed: the calibration applies after 'iogate reload'");
    if (loaded->policy.aid.weight_count > 0)
        diag_warning("policy.aid.weights is set, and overrides the calibration");
    if (loaded->policy.rule != POLICY_AID)
        diag_note("the calibration serves the rule aid: 'iogate replay' uses it, and the gate "
                  "will with policy.rule set to aid");
}

/* Measures anew from the start of the current regime, if the storage has had another. */
static int keep_to_regime(struct slowdowns *runs, struct kb *kb, const struct settings *settings,
                          struct slowdown_filter *filter, struct error *err)
{
    double by_runs_s, by_probes_s, stored_s;

    if (regime_of_runs(runs, &by_runs_s, err) < 0 || regime_of_probes(kb, &by_probes_s, err) < 0 ||
        kb_regime(kb, &stored_s, err) < 0)
        return -1;
    filter->from_s = fmax(by_runs_s, fmax(by_probes_s, stored_s));
    if (filter->from_s == 0)
        return 0;
    diag_note("learning from the current regime, which began at %s; --from overrides that",
              units_time(filter->from_s).text);
    slowdowns_release(runs);
    return slowdowns_measure(runs, kb, settings, filter, err);
}

static int learn(struct study *study, const struct request *request, struct error *err)
{
    const struct config *config = &study->cli->config;
    struct kb *kb = kb_open(config->state_dir, KB_READ, &config->settings->history, err);
    struct slowdown_filter filter = request->filter;
    double max_slowdown = request->max_slowdown;
    int status = -1;

    if (kb)
        status = slowdowns_measure(&study->slowdowns, kb, config->settings, &filter, err);
    if (status == 0 && filter.from_s == 0 && filter.to_s == 0)
        status = keep_to_regime(&study->slowdowns, kb, config->settings, &filter, err);
    kb_close(kb);
    if (status < 0)
        return -1;
    if (study->slowdowns.pattern_count == 0)
        return error_set(err, "no application is known to be heavy; run 'iogate mine' first");
    if (study->slowdowns.capacity_assumed)
        diag_warning(CAPACITY_WARNING);
    if (max_slowdown == 0 && latency_max_slowdown(&study->slowdowns, &max_slowdown, err) < 0)
        return -1;
    return calibrate_fit(&study->result, &study->slowdowns, config->settings, max_slowdown, err);
}

static int calibrate(const struct cli *cli, const struct request *request)
{
    struct study study = {.cli = cli};
    struct error err;
    int status = learn(&study, request, &err);
    bool usable;

    if (status == 0) {
        struct listing *listing = listing_create(cli->format, request->view->columns);

        request->view->list(listing, &study);
        status = listing_finish(listing, &err);
    }
    usable = status == 0 && check_verdict(&study, &err) == 0;
    slowdowns_release(&study.slowdowns);
    if (status < 0)
        return cli_fail(&err);
    if (usable)
        return request->dry_run
                   ? EXIT_SUCCESS
                   : cli_edit_control(cli, take_calibration, &study.result.calibration);
    if (request->dry_run) {
        diag_warning("%s", err.text);
        return EXIT_SUCCESS;
    }
    error_format_prefix(&err, "nothing changed");
    return cli_fail(&err);
}

static int run(struct cli *cli)
{
    struct request request = {.filter.max_runs = MAX_RUNS_PER_APPLICATION};
    const char *from = NULL, *to = NULL, *max_slowdown = NULL, *show = "fit";
    bool reset = false;
    const struct cli_option options[] = {
        {"from", "TIME", "only runs that start at or after this date or time", .value = &from},
        {"to", "TIME", "only runs that start before it", .value = &to},
        {"max-slowdown", "X", "leave out runs slowed by more, as outliers", .value = &max_slowdown},
        {"show", "WHAT", "list the fit (the default), weights, limits or runs", .value = &show},
        {"dry-run", NULL, "fit and list, but change nothing", .flag = &request.dry_run},
        {"reset", NULL, "go back to the default weights and limits", .flag = &reset},
        {0},
    };
    int status = cli_parse(cli, options);
    int64_t from_ms = 0, to_ms = 0;
    struct error err;

    if (status != CLI_PROCEED)
        return status;
    if (reset && request.dry_run)
        return cli_usage(cli, "--reset and --dry-run exclude each other");
    if (reset)
        return cli_edit_control(cli, take_calibration, &(struct calibration){0});
    if (range_parse(from, to, &from_ms, &to_ms, &err) < 0)
        return cli_usage(cli, "%s", err.text);
    request.filter.from_s = (double)from_ms / 1000;
    request.filter.to_s = (double)to_ms / 1000;
    if (max_slowdown &&
        (!units_parse_real(max_slowdown, &request.max_slowdown) || request.max_slowdown <= 1))
        return cli_usage(cli, "--max-slowdown takes a number above 1, not '%s'", max_slowdown);
    for (size_t i = 0; i < ARRAY_LENGTH(views); i++)
        if (strcmp(show, views[i].name) == 0)
            request.view = &views[i];
    if (!request.view)
        return cli_usage(cli, "--show takes fit, weights, limits or runs, not '%s'", show);
    return calibrate(cli, &request);
}

const struct command command_calibrate = {
    .name = "calibrate",
    .summary = "Learn the aid rule's weights and limits from past runs",
    .lists = true,
    .run = run,
};
