/* What the gate decided, and whether its advice was borne out. */
#include <math.h>
#include <stdlib.h>

#include "analysis/gate/advice_accuracy.h"
#include "analysis/gate/waits.h"
#include "analysis/report/phrases.h"
#include "analysis/report/plot.h"
#include "analysis/report/sections.h"
#include "common/text.h"
#include "common/units.h"

#define LISTED_CAMPAIGNS 100
#define LISTED_WAITS 15
#define PLOT_HEIGHT_PX 300

#define WAIT_HEADINGS "Jobs that waited", "Mean wait", "Longest", "Node-hours", "Advised to wait"

static void list_figures(FILE *out, const struct wait_group *group)
{
    html_cell(out, "%s", units_amount((double)group->jobs).text);
    html_cell(out, "%s", units_duration(group->total_s / (double)group->jobs).text);
    html_cell(out, "%s", units_duration(group->jobs ? group->longest_s : NAN).text);
    html_cell(out, "%s", phrase_amount(group->node_hours).text);
    html_cell(out, "%s", units_amount((double)group->advised_jobs).text);
}

static int list_waits(const struct report *report, enum wait_grouping grouping, struct error *err)
{
    bool by_user = grouping == WAITS_BY_USER;
    struct waits waits;
    int status = waits_read(&waits, report->kb, report->state_dir, grouping, report->from_s,
                            report->to_s, err);

    if (waits.count > 1 || (waits.count == 1 && (by_user || *waits.groups->account))) {
        html_table_start(report->out,
                         (const char *[]){by_user ? "User" : "Account", WAIT_HEADINGS, NULL});
        for (size_t i = 0; i < waits.count && i < LISTED_WAITS; i++) {
            const char *who = by_user ? waits.groups[i].user : waits.groups[i].account;

            html_row_start(report->out);
            html_cell(report->out, "%s", *who ? who : "(unknown)");
            list_figures(report->out, &waits.groups[i]);
        }
        html_table_end(report->out);
    }
    if (waits.count > LISTED_WAITS)
        html_paragraph(report->out, "'iogate waits' lists all %zu.", waits.count);
    waits_release(&waits);
    return status;
}

int report_waits(const struct report *report, struct error *err)
{
    return list_waits(report, WAITS_BY_USER, err) < 0 ? -1
                                                      : list_waits(report, WAITS_BY_ACCOUNT, err);
}

static void list_campaign(FILE *out, const struct wait_group *campaign)
{
    html_row_start(out);
    html_cell(out, "%u", campaign->job_id);
    html_cell(out, "%s", campaign->user);
    html_cell(out, "%s", campaign->name);
    html_cell(out, "%s", units_time(campaign->first_s).text);
    html_cell(out, "%s", campaign->why);
    if (campaign->jobs > 0)
        html_cell(out, "%zu job%s waited, up to %s", campaign->jobs, text_plural(campaign->jobs),
                  units_duration(campaign->longest_s).text);
    else if (campaign->advised_jobs > 0)
        html_cell(out, "advice only, for %zu job%s", campaign->advised_jobs,
                  text_plural(campaign->advised_jobs));
    else
        html_cell(out, "no start recorded");
}

int report_delays(const struct report *report, struct error *err)
{
    struct waits waits;
    int status = waits_read(&waits, report->kb, report->state_dir, WAITS_BY_CAMPAIGN,
                            report->from_s, report->to_s, err);

    if (waits.count > 0) {
        html_paragraph(report->out,
                       "A campaign is an array, or one user's like jobs. The gate delayed %zu, or "
                       "advised that. The newest come first.",
                       waits.count);
        html_table_start(report->out, (const char *[]){"First job", "User", "Name", "From", "Why",
                                                       "Outcome", NULL});
        for (size_t i = 0; i < waits.count && i < LISTED_CAMPAIGNS; i++)
            list_campaign(report->out, &waits.groups[i]);
        html_table_end(report->out);
    }
    waits_release(&waits);
    return status;
}

static const char *const advice_titles[] = {
    [ADVICE_RUN] = "told to run",
    [ADVICE_DELAY] = "started against the advice to delay",
    [ADVICE_WAITED] = "delayed by the gate",
    [ADVICE_OTHER] = "exempt, released, or decided without data",
};

static void list_groups(FILE *out, const struct advice_accuracy *accuracy)
{
    html_table_start(out, (const char *[]){"Jobs that were", "Runs", "Timed", "Mean I/O slowdown",
                                           "95th percentile", NULL});
    for (int group = 0; group < ADVICE_GROUPS; group++) {
        const struct advice_accuracy_figures *figures = &accuracy->groups[group];

        if (figures->runs == 0)
            continue;
        html_row_start(out);
        html_cell(out, "%s", advice_titles[group]);
        html_cell(out, "%zu", figures->runs);
        html_cell(out, "%zu", figures->timed_runs);
        html_cell(out, "%s", units_exact(round(100 * figures->mean) / 100).text);
        html_cell(out, "%s", units_exact(round(100 * figures->p95) / 100).text);
    }
    html_table_end(out);
    if (isnan(accuracy->p_value))
        html_paragraph(out, "Comparing the two kinds of advice takes %d timed runs of each.",
                       ADVICE_MIN_RUNS);
    else
        html_paragraph(out,
                       "If the advice meant nothing, 'delay' would come out this much slower than "
                       "'run' with a chance of %s.",
                       accuracy->p_value < 1e-4 ? "under 0.01%"
                                                : units_percent(accuracy->p_value).text);
}

/* As the thesis's figure 5.7d. */
static int plot_runs(FILE *out, const struct advice_accuracy *accuracy, struct error *err)
{
    double *loads = calloc(2 * accuracy->count, sizeof *loads),
           *slowdowns = loads + accuracy->count;
    struct plot_series series[ADVICE_OTHER];
    struct plot plot = {"Slowdown against the load at the decision",
                        {"load", PLOT_NUMBER},
                        {"I/O slowdown", PLOT_NUMBER},
                        .series = series};
    size_t used = 0;

    if (!loads)
        return error_no_memory(err);
    for (int group = 0; group < ADVICE_OTHER; group++) {
        size_t first = used;

        for (const struct judged_run *run = accuracy->runs; run < accuracy->runs + accuracy->count;
             run++) {
            if ((int)run->group == group && isfinite(run->load + run->run->slowdown)) {
                loads[used] = run->load;
                slowdowns[used++] = run->run->slowdown;
            }
        }
        if (used > first)
            series[plot.series_count++] = (struct plot_series){
                advice_titles[group], PLOT_POINTS, loads + first, slowdowns + first, used - first};
    }
    if (used > 1)
        plot_svg(out, &plot, REPORT_WIDTH_PX, PLOT_HEIGHT_PX);
    free(loads);
    return 0;
}

int report_advice_accuracy(const struct report *report, struct error *err)
{
    struct slowdown_filter filter = {
        .from_s = report->from_s, .to_s = report->to_s, .progress = report->progress};
    struct advice_accuracy accuracy;
    int status = advice_accuracy_read(&accuracy, report->kb, report->state_dir, report->settings,
                                      &filter, err);

    if (status == 0 && accuracy.count > 0) {
        list_groups(report->out, &accuracy);
        status = plot_runs(report->out, &accuracy, err);
    }
    advice_accuracy_release(&accuracy);
    return status;
}
