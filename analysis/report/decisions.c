/* What the gate decided, and whether its advice was borne out. */
#include <math.h>
#include <stdlib.h>

#include "analysis/gate/advice_accuracy.h"
#include "analysis/report/plot.h"
#include "analysis/report/sections.h"
#include "common/idmap.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/decisions.h"
#include "statefiles/explain.h"

#define LISTED 200
#define PLOT_HEIGHT_PX 300

struct delay {
    struct decision first; /* that said "delay" */
    struct decision last;  /* its start, once that has come */
};

struct delays {
    const struct report *report;
    struct idmap jobs; /* of struct delay: the LISTED highest ids */
    size_t delayed, advised;
    struct idmap seen; /* every id that has been counted */
};

static int take_decision(void *arg, const struct decision *decision, struct error *err)
{
    struct delays *delays = arg;
    struct delay *delay = idmap_find(&delays->jobs, decision->group_id);

    if (decision->time_s < delays->report->from_s || decision->time_s > delays->report->to_s)
        return 0;
    if (delay && delay->last.event != EVENT_STARTED)
        delay->last = *decision;
    if (!decision->delay || idmap_find(&delays->seen, decision->group_id))
        return 0;
    if (!idmap_obtain(&delays->seen, decision->group_id, 1) ||
        !(delay = idmap_obtain(&delays->jobs, decision->group_id, sizeof *delay)))
        return error_no_memory(err);
    *delay = (struct delay){*decision, *decision};
    ++*(decision_enforced(decision) ? &delays->delayed : &delays->advised);
    if (delays->jobs.count > LISTED)
        idmap_remove(&delays->jobs, delays->jobs.entries[0].id);
    return 0;
}

static void list_delay(FILE *out, const struct delay *delay)
{
    const struct decision *first = &delay->first, *last = &delay->last;
    char cause[EXPLAIN_SIZE];

    html_row_start(out);
    html_cell(out, "%u", first->group_id);
    html_cell(out, "%s", first->pattern.key.user);
    html_cell(out, "%s", first->pattern.key.name);
    html_cell(out, "%s", units_time(first->time_s).text);
    explain_cause(first, cause);
    html_cell(out, "%s", cause);
    explain_cause(last, cause);
    if (!decision_enforced(first))
        html_cell(out, "advice only");
    else if (last->event == EVENT_STARTED)
        html_cell(out, "started after %s: %s", units_duration(last->time_s - first->time_s).text,
                  cause);
    else
        html_cell(out, "no start recorded");
}

int report_delays(const struct report *report, struct error *err)
{
    struct delays delays = {.report = report};
    int status = kb_decisions_each(report->kb, report->state_dir, 0, take_decision, &delays, err);

    html_paragraph(
        report->out,
        "The gate delayed %zu job%s, and advised delaying %zu more. An array counts once.%s",
        delays.delayed, text_plural(delays.delayed), delays.advised,
        delays.seen.count > LISTED ? " The newest are listed." : "");
    if (delays.jobs.count > 0) {
        html_table_start(report->out,
                         (const char *[]){"Job", "User", "Name", "From", "Why", "Outcome", NULL});
        for (size_t i = delays.jobs.count; i-- > 0;)
            list_delay(report->out, delays.jobs.entries[i].object);
        html_table_end(report->out);
    }
    idmap_clear(&delays.jobs);
    idmap_clear(&delays.seen);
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
                       "'run' with a chance of %.2g.",
                       accuracy->p_value);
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
    if (used > 0)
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

    if (status == 0 && accuracy.count == 0) {
        html_paragraph(
            report->out,
            "The job log has none of the jobs that the gate decided about in this time yet.");
    } else if (status == 0) {
        list_groups(report->out, &accuracy);
        status = plot_runs(report->out, &accuracy, err);
    }
    advice_accuracy_release(&accuracy);
    return status;
}
