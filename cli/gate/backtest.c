/* iogate backtest: what the gate would have known at each job's start. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/gate/backtest.h"
#include "cli/commands.h"
#include "common/diag.h"
#include "common/text.h"
#include "common/units.h"

static const char *const job_columns[] = {
    "id",
    "forecast_bytes_per_s",
    "bytes_per_s",
    "basis",
    "user",
    "name",
    "nodes",
    "+start",
    "+end",
    "+io_source",
    "+forecast_metadata_ops_per_s",
    "+evidence_jobs",
    NULL,
};
static const char *const basis_columns[] = {
    "basis",
    "jobs",
    "+measured_jobs",
    "heavy_jobs",
    "+flagged_heavy_jobs",
    "heavy_bytes",
    "flagged_heavy_bytes",
    "innocent_jobs",
    "flagged_innocent_jobs",
    NULL,
};

static void list_run(void *listing, const struct ended_run *run, const struct pattern *forecast)
{
    bool known = forecast->basis != BASIS_NONE;

    listing_text(listing, run->id);
    listing_rate(listing, known ? pattern_mean_bytes_per_s(forecast) : NAN);
    listing_rate(listing, backtest_bytes_per_s(run));
    listing_text(listing, known ? pattern_basis_name(forecast) : NULL);
    listing_text(listing, run->job.user);
    listing_text(listing, run->job.name);
    listing_count(listing, run->job.nodes);
    listing_time(listing, run->job.start_s);
    listing_time(listing, run->job.end_s);
    listing_text(listing, io_source_names[run->source]);
    listing_real(listing, known ? forecast->metadata_ops_per_s : NAN);
    listing_integer(listing, forecast->runs);
}

static void list_figures(struct listing *listing, const char *basis,
                         const struct backtest_figures *figures)
{
    listing_text(listing, basis);
    listing_count(listing, figures->jobs);
    listing_count(listing, figures->measured_jobs);
    listing_count(listing, figures->heavy_jobs);
    listing_count(listing, figures->flagged_heavy_jobs);
    listing_bytes(listing, figures->heavy_bytes);
    listing_bytes(listing, figures->flagged_heavy_bytes);
    listing_count(listing, figures->innocent_jobs);
    listing_count(listing, figures->flagged_innocent_jobs);
}

static void list_bases(struct listing *listing, const struct backtest *result)
{
    static const int bases[] = {BASIS_HISTORY, BASIS_SIMILAR, BASIS_NONE};

    for (size_t i = 0; i < ARRAY_LENGTH(bases); i++)
        list_figures(listing, demand_basis_names[bases[i]], &result->by_basis[bases[i]]);
    list_figures(listing, "all", &result->all);
}

static void print_conclusion(const struct backtest *result)
{
    const struct backtest_figures *all = &result->all;

    printf("\nA job is flagged, and weighed by the gate, if %s or more is forecast at its start.\n",
           units_rate(result->heavy_bytes_per_s).text);
    if (all->heavy_bytes > 0)
        printf("Flagged in time: %.1f%% of the bytes of heavy jobs, which moved %s or more.\n",
               100 * all->flagged_heavy_bytes / all->heavy_bytes,
               units_rate(result->heavy_bytes_per_s * BACKTEST_MARGIN).text);
    else
        printf("No job moved %s or more.\n",
               units_rate(result->heavy_bytes_per_s * BACKTEST_MARGIN).text);
    if (all->innocent_jobs > 0)
        printf("Flagged wrongly: %.1f%% of the innocent jobs, which moved under %s.\n",
               100.0 * (double)all->flagged_innocent_jobs / (double)all->innocent_jobs,
               units_rate(result->heavy_bytes_per_s / BACKTEST_MARGIN).text);
}

static void note_gaps(const struct backtest_figures *all)
{
    if (all->jobs == 0)
        diag_note("there are no finished jobs; run 'iogate import --sacct'");
    else if (all->measured_jobs == 0)
        diag_note("no job's I/O is known. Run 'iogate import --sacct --since 90d' on a Slurm with "
                  "JobAcctGatherType set, or import job_stats or Darshan logs; sacct -X has none");
    else if (all->measured_jobs < all->jobs)
        diag_note("the I/O of %zu of the %zu jobs is unknown", all->jobs - all->measured_jobs,
                  all->jobs);
}

static int run(struct cli *cli)
{
    bool by_job = false;
    const struct cli_option options[] = {
        {"jobs", NULL, "list every run with its forecast", .flag = &by_job},
        {0},
    };
    int status = cli_parse(cli, options);
    struct backtest result;
    struct listing *listing;
    struct error err;
    struct kb *kb;

    if (status != CLI_PROCEED)
        return status;
    if (!(kb = kb_open(cli->config.state_dir, KB_READ, &cli->config.settings->history, &err)))
        return cli_fail(&err);
    listing = listing_create(cli->format, by_job ? job_columns : basis_columns);
    if (by_job)
        listing_heaviest_first(listing, "bytes_per_s");
    status =
        backtest_run(kb, cli->config.settings, by_job ? list_run : NULL, listing, &result, &err);
    kb_close(kb);
    if (status < 0) {
        listing_abandon(listing);
        return cli_fail(&err);
    }
    if (!by_job)
        list_bases(listing, &result);
    if (listing_finish(listing, &err) < 0)
        return cli_fail(&err);
    if (!by_job && cli->format == LISTING_TABLE && result.all.measured_jobs > 0)
        print_conclusion(&result);
    fflush(stdout);
    note_gaps(&result.all);
    return EXIT_SUCCESS;
}

const struct command command_backtest = {
    .name = "backtest",
    .summary = "Say how much heavy I/O the gate would have foreseen",
    .lists = true,
    .run = run,
};
