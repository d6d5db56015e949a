/* How the storage is doing: trends and stragglers. */
#include <stdlib.h>

#include "analysis/report/plot.h"
#include "analysis/report/sections.h"
#include "analysis/storage/stragglers.h"
#include "analysis/storage/trend.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/events.h"

#define MAX_PLOTS 4 /* from each source */
#define MAX_MARKS 32
#define LISTED 100
#define PLOT_HEIGHT_PX 260

struct charts {
    FILE *out;
    struct event *events;
    size_t event_count;
    size_t drawn;
};

static size_t mark(const struct charts *charts, const struct trend *trend,
                   struct plot_mark marks[MAX_MARKS])
{
    const struct observation *items = trend->all.items;
    size_t count = 0;

    for (size_t i = charts->event_count; i-- > 0 && count < MAX_MARKS;) {
        const struct event *event = &charts->events[i];

        if (event->time_s >= items[0].time_s && event->time_s <= items[trend->all.count - 1].time_s)
            marks[count++] = (struct plot_mark){event->time_s, event->text};
    }
    return count;
}

static int draw(const struct charts *charts, const struct trend *trend, const char *source,
                struct error *err)
{
    size_t count = trend->all.count;
    double *times_s = calloc(2 * count, sizeof *times_s), *values = times_s + count;
    struct plot_mark marks[MAX_MARKS];
    char title[256];
    const struct plot_series series[] = {
        {source, PLOT_POINTS, times_s, values, count},
        {"14-day mean", PLOT_LINE, times_s, trend->short_means, count},
        {"49-day mean", PLOT_LINE, times_s, trend->long_means, count},
    };
    const struct plot plot = {
        title, {"local time", PLOT_TIME}, {"fraction of peak", PLOT_NUMBER}, series, 3,
        marks, mark(charts, trend, marks)};

    if (!times_s)
        return error_no_memory(err);
    for (size_t i = 0; i < count; i++) {
        times_s[i] = trend->all.items[i].time_s;
        values[i] = trend->all.items[i].value;
    }
    snprintf(title, sizeof title, "%s: %zu crossover%s of the means", trend->all.items->group,
             trend->crossover_count, text_plural(trend->crossover_count));
    plot_svg(charts->out, &plot, REPORT_WIDTH_PX, PLOT_HEIGHT_PX);
    free(times_s);
    return 0;
}

static int draw_groups(struct charts *charts, const struct observations *set, const char *source,
                       struct error *err)
{
    size_t until = charts->drawn + MAX_PLOTS;
    int status = 0;

    for (size_t first = 0; status == 0 && first < set->count && charts->drawn < until;
         first += observations_in_group(set, first)) {
        struct trend trend;

        status = trend_make(&trend,
                            (struct stretch){set->items + first, observations_in_group(set, first)},
                            TREND_SHORT_S, TREND_LONG_S, err);
        /* One moment makes no trend. */
        if (status == 0 && trend.all.items[trend.all.count - 1].time_s > trend.all.items->time_s) {
            status = draw(charts, &trend, source, err);
            charts->drawn++;
        }
        trend_release(&trend);
    }
    return status;
}

/* A plot for each OST would be too many; each keeps its own peak. */
static int group_by_filesystem(struct observations *grouped, const struct observations *by_target,
                               struct error *err)
{
    for (size_t i = 0; i < by_target->count; i++) {
        struct observation item = by_target->items[i];
        struct target_name target = {0};

        target_parse(&target, item.group);
        item.group = target.filesystem;
        if (observations_add(grouped, &item, err) < 0)
            return -1;
    }
    observations_sort(grouped);
    return 0;
}

static int draw_probes(struct charts *charts, struct kb *kb, struct error *err)
{
    struct observations by_target = {0}, grouped = {0};
    int status = observations_of_probes(&by_target, kb, TREND_SHORT_S, err);

    if (status == 0) {
        observations_to_fractions(&by_target);
        status = group_by_filesystem(&grouped, &by_target, err);
    }
    if (status == 0)
        status = draw_groups(charts, &grouped, "a day's probes of one OST", err);
    observations_release(&by_target);
    observations_release(&grouped);
    return status;
}

static int draw_runs(struct charts *charts, const struct report *report, struct error *err)
{
    struct slowdown_filter filter = {.from_s = report->from_s - TREND_LONG_S,
                                     .to_s = report->to_s,
                                     .progress = report->progress};
    struct observations set = {0};
    struct slowdowns runs;
    int status = -1;

    if (slowdowns_measure(&runs, report->kb, report->settings, &filter, err) == 0 &&
        observations_of_runs(&set, &runs, err) == 0)
        status = draw_groups(charts, &set, "runs of heavy applications", err);
    observations_release(&set);
    slowdowns_release(&runs);
    return status;
}

int report_trends(const struct report *report, struct error *err)
{
    struct charts charts = {.out = report->out};
    int status = -1;

    if (kb_events(report->kb, &charts.events, &charts.event_count, err) == 0 &&
        draw_runs(&charts, report, err) == 0)
        status = draw_probes(&charts, report->kb, err);
    if (charts.drawn > 0)
        html_paragraph(report->out,
                       "Where the short mean stays below the long one, the storage has become "
                       "slower. The plots reach back before the report's time.");
    free(charts.events);
    return status;
}

int report_stragglers(const struct report *report, struct error *err)
{
    FILE *out = report->out;
    struct stragglers found;
    int status = stragglers_find(&found, report->kb, report->settings, report->from_s, report->to_s,
                                 report->now_s, err);

    if (status < 0 || found.count == 0) {
        free(found.items);
        return status;
    }
    html_table_start(out, (const char *[]){"OST", "Seen by", "Times its peers' time", "Slow in",
                                           "Last slow", "Still slow", NULL});
    for (const struct straggler *one = found.items;
         one < found.items + found.count && one < found.items + LISTED; one++) {
        html_row_start(out);
        html_cell(out, "%s", one->target.name);
        html_cell(out, "%s", straggler_source_names[one->source]);
        html_cell(out, "%.1f", one->slowness);
        html_cell(out, "%zu of %zu", one->slow_observations, one->observations);
        html_cell(out, "%s", units_time(one->last_slow_s).text);
        html_cell(out, one->current ? "yes" : "no");
    }
    html_table_end(out);
    free(found.items);
    return 0;
}
