/* iogate assess: would the gate help this site? */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/gate/assessment_text.h"
#include "cli/commands.h"
#include "cli/gate/assess_inputs.h"
#include "cli/output/progress.h"
#include "cli/output/table.h"
#include "common/clock.h"
#include "common/diag.h"
#include "common/state.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/summary.h"

#define TOPIC_WIDTH 11

static const char *const columns[] = {
    "verdict",
    "capacity_bytes_per_s",
    "capacity_is_guessed",
    "jobs",
    "node_hours",
    "bytes",
    "known_share",
    "innocent_share",
    "unexplained_share",
    "contended_s",
    "stalled_node_hours",
    "saved_node_hours",
    "delayed_jobs",
    "waited_node_hours",
    "idled_node_hours",
    "net_node_hours",
    "turnaround_change",
    "metadata_storms",
    "history_is_short",
    NULL,
};

static void list_gain(struct listing *listing, const struct assessment *assessment,
                      const struct gain *gain, const struct storm_list *storms)
{
    double known = assessment->gain_count ? 1 : NAN;

    listing_text(listing, verdict_names[assessment->verdict]);
    listing_rate(listing, known * gain->capacity_bytes_per_s);
    listing_flag(listing, assessment->gain_count > 1);
    listing_count(listing, assessment->jobs);
    listing_real(listing, known * assessment->node_hours);
    listing_bytes(listing, known * assessment->by_bytes.total);
    listing_real(listing, assessment->known_share);
    listing_real(listing, assessment->innocent_share);
    listing_real(listing, assessment->unexplained_share);
    listing_seconds(listing, known * gain->contended_s);
    listing_real(listing, known * gain->stalled_node_hours);
    listing_real(listing, known * gain->saved_node_hours);
    listing_real(listing, known * (double)gain->delayed_jobs);
    listing_real(listing, known * gain->waited_node_hours);
    listing_real(listing, known * gain->idled_node_hours);
    listing_real(listing, known * gain->net_node_hours);
    listing_real(listing, known * gain->turnaround_change);
    listing_real(listing, storms->has_counters ? (double)storms->total : NAN);
    listing_flag(listing, assessment_is_short(assessment));
}

static void print_sentences(const struct assessment *assessment, const struct storm_list *storms)
{
    const struct table layout = {
        2, .columns = {{.width = TOPIC_WIDTH}, {.width = TABLE_WIDTH - TOPIC_WIDTH - 2}}};
    struct assessment_text text;

    assessment_word(&text, assessment, storms);
    for (size_t i = 0; i < text.count; i++) {
        char escaped[4 * sizeof text.paragraphs->text];

        if (i == 1 || (i > 1 && i + 1 == text.count))
            putchar('\n');
        table_print_row(&layout,
                        (char *[]){(char *)text.paragraphs[i].topic,
                                   text_escape(escaped, sizeof escaped, text.paragraphs[i].text)});
    }
}

static int print(const struct cli *cli, const struct assessment *assessment,
                 const struct storm_list *storms, struct error *err)
{
    if (cli->format == LISTING_TABLE) {
        print_sentences(assessment, storms);
        return 0;
    }

    struct listing *listing = listing_create(cli->format, columns);
    for (size_t i = 0; i == 0 || i < assessment->gain_count; i++)
        list_gain(listing, assessment, &assessment->gains[i], storms);
    return listing_finish(listing, err);
}

static int assess(const struct cli *cli, double capacity_bytes_per_s, struct error *err)
{
    const struct settings *settings = cli->config.settings;
    struct kb *kb = kb_open(cli->config.state_dir, KB_READ, &settings->history, err);
    struct progress progress = {0};
    const struct assessment_request request = {settings,
                                               .capacity_bytes_per_s = capacity_bytes_per_s,
                                               .progress = {progress_report, &progress}};
    struct assessment assessment;
    struct storm_list storms = {0};
    int status = kb ? assessment_make(&assessment, kb, &request, err) : -1;

    if (status == 0 && assessment.jobs > 0)
        status = storms_find(&storms, kb, settings, assessment.from_s, assessment.to_s, err);
    progress_clear(&progress);
    kb_close(kb);
    return status < 0 ? -1 : print(cli, &assessment, &storms, err);
}

static bool has_jobs(const struct cli *cli)
{
    struct error err;
    struct kb *kb = kb_open(cli->config.state_dir, KB_READ, &cli->config.settings->history, &err);
    struct kb_summary has;
    bool found = kb && kb_summary(kb, &has, &err) == 0 && has.jobs > 0;

    kb_close(kb);
    return found;
}

/* The gate's own state folder is never changed: a new snapshot would change its decisions. */
static int prepare_state(struct cli *cli, struct assess_inputs *inputs)
{
    struct error err;

    if (cli->operand_count == 0 && !inputs->sacct && !inputs->prometheus && !inputs->since &&
        has_jobs(cli)) {
        diag_note("judging the history in %s; --sacct asks Slurm instead", cli->config.state_dir);
        return EXIT_SUCCESS;
    }
    inputs->sacct |= cli->operand_count == 0;
    if (!inputs->since)
        inputs->since = "90d";
    if (strcmp(cli->config.state_dir, state_default_dir()) == 0 &&
        assess_use_temporary_state(cli, &err) < 0)
        return cli_fail(&err);
    return assess_fill_state(cli, inputs);
}

static int run(struct cli *cli)
{
    struct assess_inputs inputs = {0};
    const char *capacity = NULL;
    const struct cli_option options[] = {
        {"capacity", "RATE", "the bandwidth of the whole file system, such as 40GB/s",
         .value = &capacity},
        {"sacct", NULL, "ask Slurm's accounting for the jobs, as it does without a FILE",
         .flag = &inputs.sacct},
        {"prometheus", "URL", "ask this server for the traffic", .value = &inputs.prometheus},
        {"since", "DURATION", "how far back to ask them (90d)", .value = &inputs.since},
        {"timezone", "ZONE", "zone of times that name none, such as Europe/Berlin",
         .value = &inputs.timezone},
        {"columns", "A,B", "the columns of files without a header", .value = &inputs.columns},
        {"delimiter", "S", "what separates columns (default: detected)",
         .value = &inputs.delimiter},
        {0},
    };
    int status = cli_parse(cli, options);
    double capacity_bytes_per_s = 0;
    struct error err;

    if (status != CLI_PROCEED)
        return status;
    if (capacity &&
        !(units_parse_rate(capacity, &capacity_bytes_per_s) && capacity_bytes_per_s >= 1e6))
        return cli_usage(cli, "--capacity takes a rate of 1MB/s or more, such as 40GB/s");
    if (inputs.since && cli->operand_count > 0 && !inputs.sacct && !inputs.prometheus)
        return cli_usage(cli, "--since needs --sacct or --prometheus");
    if ((status = prepare_state(cli, &inputs)) != EXIT_SUCCESS)
        return status;
    return assess(cli, capacity_bytes_per_s, &err) < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

const struct command command_assess = {
    .name = "assess",
    .operands = "[FILE...]",
    .summary = "Say whether gating would help, from sacct or from log files",
    .max_operands = -1,
    .lists = true,
    .run = run,
};
