/* The heaviest applications, with their signatures. */
#include <math.h>
#include <stdlib.h>

#include "analysis/report/phrases.h"
#include "analysis/report/sections.h"
#include "analysis/report/signature_plot.h"
#include "knowledgebase/apps.h"
#include "miner/signature/check.h"
#include "statefiles/explain.h"

#define LISTED 20
#define PLOTTED 6
#define PLOT_HEIGHT_PX 220

static double weight_of(const struct application *app)
{
    return app->status == APP_VALIDATED ? pattern_mean_bytes_per_s(&app->pattern) *
                                              fmax(1, app->pattern.runs * app->pattern.runtime_s)
                                        : -1;
}

static int heaviest_first(const void *a, const void *b)
{
    const struct application *left = a, *right = b;

    if (weight_of(left) != weight_of(right))
        return weight_of(left) > weight_of(right) ? -1 : 1;
    return appkey_compare(&left->pattern.key, &right->pattern.key);
}

static void list(FILE *out, const struct application *apps, size_t count)
{
    char pattern[EXPLAIN_SIZE];

    html_table_start(
        out, (const char *[]){"User", "Name", "Nodes", "Runs", "Pattern", "Time in I/O", NULL});
    for (size_t i = 0; i < count && i < LISTED; i++) {
        explain_pattern(&apps[i].pattern, pattern);
        html_row_start(out);
        html_cell(out, "%s", apps[i].pattern.key.user);
        html_cell(out, "%s", apps[i].pattern.key.name);
        html_cell(out, "%u", apps[i].pattern.key.nodes);
        html_cell(out, "%d", apps[i].pattern.runs);
        html_cell(out, "%s", pattern);
        html_cell(out, "%s", phrase_share(pattern_io_share(&apps[i].pattern)).text);
    }
    html_table_end(out);
}

static int plot_signature(const struct report *report, const struct run_log *log,
                          const struct application *app, struct error *err)
{
    const struct pattern *pattern = &app->pattern;
    const struct app_runs *runs = run_log_find(log, &pattern->key);
    struct signature_options options = {.reads = pattern->read_share > 0.5,
                                        .filesystem = pattern->filesystem};
    struct signature signature = {0};
    struct signature_plot drawing;
    int found = runs && pattern->burst_bytes_per_s > 0
                    ? signature_extract(&signature, report->kb, runs, &options, err)
                    : 0;

    if (found > 0) {
        if (app->override == APP_AS_MINED)
            signature_check(&signature, &options, runs, app, report->settings);
        signature_plot_make(&drawing, &signature, &pattern->key, options.reads);
        plot_svg(report->out, &drawing.plot, REPORT_WIDTH_PX / 2, PLOT_HEIGHT_PX);
    }
    signature_release(&signature);
    return found < 0 ? -1 : 0;
}

int report_applications(const struct report *report, struct error *err)
{
    struct application *apps = NULL;
    struct run_log log = {0};
    size_t count = 0, heavy = 0;
    int status = kb_apps_list(report->kb, &apps, &count, err);

    if (count > 0)
        qsort(apps, count, sizeof *apps, heaviest_first);
    while (heavy < count && apps[heavy].status == APP_VALIDATED)
        heavy++;
    if (heavy > 0) {
        html_paragraph(
            report->out,
            "%zu application%s validated as heavy. These moved most in the mined history; "
            "a signature is the traffic that one run makes on idle storage.",
            heavy, heavy == 1 ? " is" : "s are");
        list(report->out, apps, heavy);
        status = run_log_read(&log, report->kb, err);
    }
    for (size_t i = 0; status == 0 && i < heavy && i < PLOTTED; i++)
        status = plot_signature(report, &log, &apps[i], err);
    run_log_release(&log);
    free(apps);
    return status;
}
