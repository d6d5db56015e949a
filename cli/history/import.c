/* iogate import: adds job logs and traffic to the knowledge base. */
#include <stdlib.h>
#include <string.h>

#include "admin/importer.h"
#include "cli/commands.h"
#include "common/diag.h"
#include "common/units.h"
#include "knowledgebase/boots.h"
#include "knowledgebase/ended_jobs.h"
#include "readers/io/table.h"
#include "readers/io/zone.h"

#define SINCE_MIN_S 60
#define SINCE_MAX_S (3660 * 86400.0)

struct request {
    struct reader_options files;
    bool per_interval, per_second;
    bool replaces;
    bool sacct;
    struct prometheus_options prometheus;
    const char *since;
    double since_s;
};

/* These two complete and check the request. They return CLI_PROCEED or the exit code. */
static int check_files(const struct cli *cli, struct reader_options *options)
{
    struct error err;

    if (!options->timezone)
        options->timezone = cli->config.settings->history.timezone;
    if (zone_check(options->timezone, &err) < 0)
        return cli_usage(cli, "%s", err.text);
    if (!options->delimiter)
        return CLI_PROCEED;
    if (strcmp(options->delimiter, "\\t") == 0)
        options->delimiter = "\t";
    if (!*options->delimiter || strlen(options->delimiter) > TABLE_DELIMITER_MAX)
        return cli_usage(cli, "--delimiter takes 1 to %d bytes", TABLE_DELIMITER_MAX);
    return CLI_PROCEED;
}

static int check_request(const struct cli *cli, struct request *request)
{
    const struct prometheus_options *prometheus = &request->prometheus;
    bool has_service = request->sacct || prometheus->url;

    if (!has_service && cli->operand_count == 0)
        return cli_usage(cli, "name a FILE, --sacct or --prometheus URL");
    if (!prometheus->url && (prometheus->selector || prometheus->ca_file ||
                             prometheus->token_file || prometheus->job_stats))
        return cli_usage(cli,
                         "--selector, --ca-file, --token-file and --job-stats need --prometheus");
    if (request->since && !has_service)
        return cli_usage(cli, "--since needs --sacct or --prometheus");
    if (request->since && (!units_parse_duration(request->since, &request->since_s) ||
                           request->since_s < SINCE_MIN_S || request->since_s > SINCE_MAX_S))
        return cli_usage(cli, "--since takes a duration from 1m to 3660d, such as 90d");
    if (request->per_interval && request->per_second)
        return cli_usage(cli, "give one of --per-interval and --per-second");
    if (request->per_interval || request->per_second)
        request->files.bytes =
            request->per_second ? READER_BYTES_PER_SECOND : READER_BYTES_PER_INTERVAL;
    return check_files(cli, &request->files);
}

static int resolve_boot(void *kb, struct boot_guess *guess, struct error *err)
{
    return kb_resolve_boot(kb, guess, err);
}

static int import_all(const struct cli *cli, struct request *request)
{
    struct error err;
    struct kb *kb = kb_open(cli->config.state_dir, KB_WRITE, &cli->config.settings->history, &err);
    int code = EXIT_SUCCESS;

    if (!kb)
        return cli_fail(&err);
    request->files.resolve_boot = resolve_boot;
    request->files.boot_arg = kb;
    for (int i = 0; i < cli->operand_count; i++)
        if (importer_file(kb, request->replaces, cli->operands[i], &request->files, &err) < 0)
            code = cli_fail(&err);
    if (request->sacct && importer_sacct(kb, request->replaces, request->since_s, &err) < 0)
        code = cli_fail(&err);
    if (request->prometheus.url && importer_prometheus(kb, request->replaces, &request->prometheus,
                                                       request->since_s, &err) < 0)
        code = cli_fail(&err);
    if (kb_io_history_publish(kb, cli->config.state_dir, cli->config.settings, &err) < 0)
        diag_warning("the forecasts are not up to date: %s", err.text);
    kb_close(kb);
    return code;
}

static int run(struct cli *cli)
{
    struct request request = {0};
    struct reader_options *files = &request.files;
    struct prometheus_options *prometheus = &request.prometheus;
    const struct cli_option table[] = {
        {"timezone", "ZONE", "zone of times that name none, such as Europe/Berlin",
         .value = &files->timezone},
        {"columns", "A,B", "the columns of files without a header", .value = &files->columns},
        {"delimiter", "S", "what separates columns (default: detected)",
         .value = &files->delimiter},
        {"per-interval", NULL, "the files hold bytes since the row before, not counters",
         .flag = &request.per_interval},
        {"per-second", NULL, "the files hold bytes per second", .flag = &request.per_second},
        {"replace", NULL,
         "correct the history: remove what is stored for the same targets and times, or jobs",
         .flag = &request.replaces},
        {"sacct", NULL, "ask Slurm's accounting for the jobs", .flag = &request.sacct},
        {"prometheus", "URL", "ask this server for the traffic", .value = &prometheus->url},
        {"since", "DURATION", "how far back to ask (default: where it stopped, or 30d)",
         .value = &request.since},
        {"selector", "LABELS", "only series with these, such as cluster=\"a\"",
         .value = &prometheus->selector},
        {"ca-file", "FILE", "trust the certificates in it", .value = &prometheus->ca_file},
        {"token-file", "FILE", "send the bearer token in it", .value = &prometheus->token_file},
        {"job-stats", NULL, "ask Prometheus for each job's bytes and operations too",
         .flag = &prometheus->job_stats},
        {0},
    };
    int code = cli_parse(cli, table);

    if (code == CLI_PROCEED)
        code = check_request(cli, &request);
    return code == CLI_PROCEED ? import_all(cli, &request) : code;
}

const struct command command_import = {
    .name = "import",
    .operands = "[FILE...]",
    .summary = "Add job logs and traffic to the history",
    .max_operands = -1,
    .run = run,
};
