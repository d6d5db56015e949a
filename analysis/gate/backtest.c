/* Goes through the history in time order, forecasting each run and then learning from it. */
#include "analysis/gate/backtest.h"

#include <math.h>

#include "common/text.h"
#include "policy/match.h"

double backtest_bytes_per_s(const struct ended_run *run)
{
    return (run->job.read_bytes + run->job.write_bytes) / (run->job.end_s - run->job.start_s);
}

static void count_run(struct backtest_figures *figures, const struct settings *settings,
                      const struct ended_run *run, bool flagged)
{
    const struct ended_job *job = &run->job;
    double bytes = job->read_bytes + job->write_bytes;
    struct pattern actual = {
        .basis = BASIS_HISTORY,
        .steady = true,
        .burst_bytes_per_s = backtest_bytes_per_s(run),
        .metadata_ops_per_s = fmax(0, job->metadata_ops / (job->end_s - job->start_s)),
    };

    figures->jobs++;
    if (isnan(bytes))
        return;
    figures->measured_jobs++;
    text_copy(actual.filesystem, sizeof actual.filesystem,
              *job->filesystem ? job->filesystem : settings->forecast.filesystem);
    if (match_is_heavy(settings, &actual, 1.0 / BACKTEST_MARGIN)) {
        figures->heavy_jobs++;
        figures->flagged_heavy_jobs += flagged;
        figures->heavy_bytes += bytes;
        figures->flagged_heavy_bytes += flagged ? bytes : 0;
    } else if (!match_is_heavy(settings, &actual, BACKTEST_MARGIN)) {
        figures->innocent_jobs++;
        figures->flagged_innocent_jobs += flagged;
    }
}

static int walk_runs(const struct ended_runs *runs, const struct settings *settings,
                     backtest_visit_fn *visit, void *arg, struct backtest *result)
{
    struct io_history *history = io_history_create(&settings->names);
    struct match_sources sources = {settings, .history = history};
    int status = history ? 0 : -1;
    size_t ended = 0;

    for (const struct ended_run *run = runs->items; status == 0 && run < runs->items + runs->count;
         run++) {
        const struct ended_job *job = &run->job;
        struct match_job asked = {job->user, job->name, .nodes = {job->nodes, job->nodes}};
        struct pattern forecast;
        bool flagged;

        while (status == 0 && ended < runs->count && runs->by_end[ended]->job.end_s <= job->start_s)
            status = io_history_add(history, &runs->by_end[ended++]->job);
        flagged = match_demand(&sources, &asked, &forecast);
        count_run(&result->all, settings, run, flagged);
        count_run(&result->by_basis[forecast.basis], settings, run, flagged);
        if (visit)
            visit(arg, run, &forecast);
    }
    io_history_destroy(history);
    return status;
}

int backtest_run(struct kb *kb, const struct settings *settings, backtest_visit_fn *visit,
                 void *arg, struct backtest *result, struct error *err)
{
    struct ended_runs runs = {0};
    int status = kb_view_begin(kb, err);

    *result = (struct backtest){
        .heavy_bytes_per_s = match_heavy_bytes_per_s(settings, settings->forecast.filesystem)};
    if (status < 0)
        return -1;
    status = kb_ended_runs(kb, 0, false, &runs, err);
    kb_view_end(kb);
    if (status == 0 && runs.count > 0 && walk_runs(&runs, settings, visit, arg, result) < 0)
        status = error_no_memory(err);
    ended_runs_release(&runs);
    return status;
}
