/* iogate import: adds job logs and traffic to the knowledge base. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "common/diag.h"
#include "common/text.h"
#include "knowledgebase/import.h"
#include "readers/reader.h"
#include "readers/table.h"
#include "readers/zone.h"

static void print_summary(const char *name, const struct reader_report *report,
                          const struct kb_import_counts *counts)
{
    printf("%s: %s", TEXT_ESCAPED(name), report->format);
    if (report->jobs > 0)
        printf(", %zu job%s (%zu new)", report->jobs, text_plural(report->jobs), counts->new_jobs);
    if (report->samples > 0)
        printf(", %zu sample%s (%zu new)", report->samples, text_plural(report->samples),
               counts->new_samples);
    if (report->jobs == 0 && report->samples == 0)
        printf(", no records");
    if (*report->skipped)
        printf("; skipped %s", report->skipped);
    putchar('\n');
    fflush(stdout);
    if (*report->doubt)
        diag_warning("%s: %s", name, report->doubt);
    if (counts->conflicting_samples > 0)
        diag_warning("%s: kept the stored counters at %zu instant%s where this file has others; "
                     "check its time zone",
                     name, counts->conflicting_samples, text_plural(counts->conflicting_samples));
}

static int import_file(struct kb *kb, const char *path, const struct reader_options *options,
                       struct error *err)
{
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    struct kb_import *import = kb_import_begin(kb, err);
    struct kb_import_counts counts;
    struct reader_report report;
    struct record_sink sink;
    int status;

    if (!import)
        return error_prefix(err, "%s", name);
    sink = kb_import_sink(import);
    status = reader_read_file(path, options, &sink, &report, err);
    if (status == 0 && kb_import_commit(import, &counts, err) < 0)
        status = error_prefix(err, "%s", name);
    kb_import_destroy(import);
    if (status == 0)
        print_summary(name, &report, &counts);
    return status;
}

/* Completes and checks the options. Returns CLI_PROCEED or the exit code. */
static int settle_options(const struct cli *cli, struct reader_options *options)
{
    struct error err;
    struct zone *zone;

    if (!options->timezone)
        options->timezone = cli->config.settings->history.timezone;
    zone = zone_open(options->timezone, &err);
    if (!zone)
        return cli_usage(cli, "%s", err.text);
    zone_close(zone);
    if (!options->delimiter)
        return CLI_PROCEED;
    if (strcmp(options->delimiter, "\\t") == 0)
        options->delimiter = "\t";
    if (!*options->delimiter || strlen(options->delimiter) > TABLE_DELIMITER_MAX)
        return cli_usage(cli, "--delimiter takes 1 to %d bytes", TABLE_DELIMITER_MAX);
    return CLI_PROCEED;
}

static int run(struct cli *cli)
{
    struct reader_options options = {0};
    const struct cli_option table[] = {
        {"timezone", "ZONE", "zone of times that name none, such as Europe/Berlin",
         .value = &options.timezone},
        {"columns", "A,B", "the columns of files without a header", .value = &options.columns},
        {"delimiter", "S", "what separates columns (default: detected)",
         .value = &options.delimiter},
        {0},
    };
    int code = cli_parse(cli, table);
    struct error err;
    struct kb *kb;

    if (code == CLI_PROCEED)
        code = settle_options(cli, &options);
    if (code != CLI_PROCEED)
        return code;
    kb = kb_open(cli->config.state_dir, KB_WRITE, &cli->config.settings->history, &err);
    if (!kb)
        return cli_fail(&err);
    code = EXIT_SUCCESS;
    for (int i = 0; i < cli->operand_count; i++)
        if (import_file(kb, cli->operands[i], &options, &err) < 0)
            code = cli_fail(&err);
    kb_close(kb);
    return code;
}

const struct command command_import = {
    .name = "import",
    .operands = "FILE...",
    .summary = "add job logs and traffic to the history",
    .min_operands = 1,
    .max_operands = -1,
    .run = run,
};
