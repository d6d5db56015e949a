/* iogate simulate: runs a workload on a simulated cluster, under one policy or all of them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/output/progress.h"
#include "common/diag.h"
#include "common/text.h"
#include "common/units.h"
#include "simulator/comparison.h"
#include "simulator/workload/generate.h"

#define MOST_NODE_DAYS 1e7
#define SCENARIO_NAMES \
    "default, calm, overloaded, no-campaigns, first-seen, floods, metadata or mixed"

/* The options as they were typed. */
struct words {
    bool compare;
    const char *policy, *setting, *seed, *scenario, *patterns, *warm_up, *measure, *trace;
    const char *days, *nodes, *osts, *load, *heavy_share, *background;
};

static const char *const prior_names[] = {"mined", "known", "history", "none", NULL};
static const char *const source_names[] = {"counters", "sacct", "job_stats", NULL};

static const char *const columns[] = {
    "policy", "setting", "mean_io_slowdown", "p95_io_slowdown", "mean_turnaround_s",
    "stalled_node_hours", "longest_delay_s", "delayed_jobs", "+mean_delay_s", "+delayed_node_hours",
    "+heavy_turnaround_s", "+jobs", "+heavy_jobs",
    /* the same policy, if it is told the true patterns */
    "known_io_slowdown", "+known_p95_io_slowdown", "known_turnaround_s", "+known_setting",
    /* the run */
    "+patterns", "+heavy_apps", "+found_apps", "+accused_apps", "+seed", "+measure",
    "+delayed_light_jobs", "+longest_light_delay_s", NULL};

/* Leaves `value` alone without `text`. */
static int parse_number(const char *option, const char *text, double least, double most, bool whole,
                        double *value, struct error *err)
{
    if (text && (!units_parse_real(text, value) || *value < least || *value > most ||
                 (whole && *value != floor(*value))))
        return error_set(err, "--%s: '%s' is not a %snumber from %.10g to %.10g", option, text,
                         whole ? "whole " : "", least, most);
    return 0;
}

static int parse_scenario(const struct words *words, struct scenario *scenario, struct error *err)
{
    const struct scenario *preset = scenarios;
    double nodes, osts;

    while (words->scenario && preset->name && strcmp(preset->name, words->scenario) != 0)
        preset++;
    if (!preset->name)
        return error_set(err, "--scenario: '%s' is not " SCENARIO_NAMES, words->scenario);
    if (words->trace && (words->scenario || words->days || words->load))
        return error_set(err,
                         "--trace gives the jobs, so it takes no --scenario, --days or --load");
    *scenario = *preset;
    nodes = words->trace ? 0 : preset->nodes;
    osts = preset->osts;
    if (parse_number("nodes", words->nodes, 1, 1e7, true, &nodes, err) < 0 ||
        parse_number("osts", words->osts, 1, 4096, true, &osts, err) < 0 ||
        parse_number("days", words->days, 0.1, 366, false, &scenario->days, err) < 0 ||
        parse_number("load", words->load, 0.01, 2, false, &scenario->load, err) < 0 ||
        parse_number("background", words->background, 0, 0.8, false, &scenario->background, err) <
            0 ||
        parse_number("heavy-share", words->heavy_share, 0, 1, false, &scenario->heavy_share, err) <
            0)
        return -1;
    if (!words->trace && nodes * fmax(scenario->days, WORKLOAD_WARM_UP_DAYS) > MOST_NODE_DAYS)
        return error_set(err, "--nodes times --days may be at most %.0f", MOST_NODE_DAYS);
    scenario->nodes = (uint32_t)nodes;
    scenario->osts = (int)osts;
    return 0;
}

static int parse_policy(const struct words *words, struct comparison_request *request,
                        struct error *err)
{
    int policy = words->policy ? 0 : CLUSTER_DEFAULT;

    if (words->compare && (words->policy || words->setting))
        return error_set(err, "--compare runs every policy, so it takes no --policy or --setting");
    while (words->policy && policy < CLUSTER_POLICIES &&
           strcmp(cluster_policy_names[policy], words->policy) != 0)
        policy++;
    if (policy == CLUSTER_POLICIES)
        return error_set(err, "--policy: '%s' is not none, busy, licences, aid or default",
                         words->policy);
    if (words->setting && (policy == CLUSTER_NONE || policy == CLUSTER_DEFAULT))
        return error_set(err, "--setting is for the policies busy, licences and aid");
    request->first_policy = words->compare ? CLUSTER_NONE : policy;
    request->last_policy = policy;
    return parse_number("setting", words->setting, policy == CLUSTER_BUSY ? 0.001 : 1,
                        policy == CLUSTER_BUSY ? 1 : 1e6, policy == CLUSTER_LICENCES,
                        &request->setting, err);
}

/* Its index among `names`, or -1. */
static int find_name(const char *const *names, const char *name, int otherwise)
{
    for (int i = 0; name && names[i]; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return name ? -1 : otherwise;
}

static int parse_learning(const struct words *words, struct comparison_request *request,
                          struct error *err)
{
    bool campaigns = words->warm_up && strcmp(words->warm_up, "campaigns") == 0;
    int prior = find_name(prior_names, words->patterns, PRIOR_MINED);
    int source = find_name(source_names, words->measure, CLUSTER_SACCT);

    if (prior < 0)
        return error_set(err, "--patterns: '%s' is neither mined nor known, history or none",
                         words->patterns);
    if (source < 0)
        return error_set(err, "--measure: '%s' is not sacct, job_stats or counters",
                         words->measure);
    if (words->warm_up && !campaigns && strcmp(words->warm_up, "single") != 0)
        return error_set(err, "--warm-up: '%s' is neither single nor campaigns", words->warm_up);
    if (words->warm_up && (words->trace || prior == PRIOR_KNOWN || prior == PRIOR_NONE))
        return error_set(err, "--warm-up is for generated jobs, and mined patterns or a history");
    request->prior = prior;
    request->source = source;
    request->warm_up = campaigns ? WORKLOAD_WARM_UP_CAMPAIGNS : WORKLOAD_WARM_UP;
    return 0;
}

static int parse(const struct words *words, struct comparison_request *request, struct error *err)
{
    double seed = 1;

    if (words->trace && strcmp(words->trace, "-") == 0)
        return error_set(err, "--trace is read twice, so it must be a file");
    if (parse_number("seed", words->seed, 0, UINT32_MAX, true, &seed, err) < 0 ||
        parse_policy(words, request, err) < 0 || parse_learning(words, request, err) < 0)
        return -1;
    request->seed = (uint64_t)seed;
    request->trace = words->trace;
    return parse_scenario(words, &request->scenario, err);
}

static void note_result(const struct comparison_request *request, const struct comparison *results)
{
    const struct workload_learning *learning = &results->learning;

    if (results->known[request->last_policy].heavy_jobs == 0)
        diag_warning("no job of this workload does I/O, so the policies cannot differ");
    if (request->prior == PRIOR_MINED)
        diag_note("simulated; in the warm-up the miner found %zu of %zu heavy application%s, and "
                  "accused %zu light",
                  learning->found_apps, learning->heavy_apps, text_plural(learning->heavy_apps),
                  learning->accused_apps);
}

static void put_summary(struct listing *listing, const struct cluster_summary *summary)
{
    listing_real(listing, summary->setting);
    listing_real(listing, summary->mean_io_slowdown);
    listing_real(listing, summary->p95_io_slowdown);
    listing_seconds(listing, summary->mean_turnaround_s);
    listing_real(listing, summary->stalled_node_hours);
    listing_seconds(listing, summary->longest_delay_s);
    listing_count(listing, summary->delayed_jobs);
    listing_seconds(listing, summary->mean_delay_s);
    listing_real(listing, summary->delayed_node_hours);
    listing_seconds(listing, summary->heavy_turnaround_s);
    listing_count(listing, summary->jobs);
    listing_count(listing, summary->heavy_jobs);
}

static int list(enum listing_format format, const struct comparison_request *request,
                const struct comparison *results, struct error *err)
{
    struct listing *listing = listing_create(format, columns);
    const struct workload_learning *learning = &results->learning;
    bool mined = request->prior == PRIOR_MINED;

    for (int policy = request->first_policy; policy <= request->last_policy; policy++) {
        const struct cluster_summary *known = &results->known[policy];

        listing_text(listing, cluster_policy_names[policy]);
        put_summary(listing, &results->policies[policy]);
        listing_real(listing, known->mean_io_slowdown);
        listing_real(listing, known->p95_io_slowdown);
        listing_seconds(listing, known->mean_turnaround_s);
        listing_real(listing, known->setting);
        listing_text(listing, prior_names[request->prior]);
        listing_real(listing, mined ? (double)learning->heavy_apps : NAN);
        listing_real(listing, mined ? (double)learning->found_apps : NAN);
        listing_real(listing, mined ? (double)learning->accused_apps : NAN);
        listing_count(listing, request->seed);
        listing_text(listing, source_names[request->source]);
        listing_count(listing, results->policies[policy].delayed_light_jobs);
        listing_seconds(listing, results->policies[policy].longest_light_delay_s);
    }
    return listing_finish(listing, err);
}

static int run(struct cli *cli)
{
    struct words words = {0};
    const struct cli_option options[] = {
        {"compare", NULL, "run all five policies, each baseline at its best", &words.compare, NULL},
        {"policy", "NAME", "run one: none, busy, licences, aid or default", NULL, &words.policy},
        {"setting", "X", "its load limit, licences or impact factor (the best)", NULL,
         &words.setting},
        {"seed", "N", "picks the applications and jobs (1)", NULL, &words.seed},
        {"scenario", "NAME", SCENARIO_NAMES, NULL, &words.scenario},
        {"patterns", "KIND", "mined in a warm-up (the default), only its history, none, or known",
         NULL, &words.patterns},
        {"measure", "SOURCE", "of each job's I/O: sacct (the default), job_stats or counters", NULL,
         &words.measure},
        {"warm-up", "KIND", "heavy jobs come single (the default), or in campaigns", NULL,
         &words.warm_up},
        {"trace", "FILE", "take the jobs from an SWF trace or another job log", NULL, &words.trace},
        {"days", "N", "of submissions (3)", NULL, &words.days},
        {"nodes", "N", "in the cluster (1024, or a trace's peak use)", NULL, &words.nodes},
        {"osts", "N", "of 500 MB/s each (32)", NULL, &words.osts},
        {"load", "SHARE", "of the cluster's node-hours that is submitted (0.85)", NULL,
         &words.load},
        {"heavy-share", "SHARE", "of those that is I/O-heavy (0.15)", NULL, &words.heavy_share},
        {"background", "SHARE", "of each OST that traffic of no job takes (0)", NULL,
         &words.background},
        {0},
    };
    struct progress progress = {0};
    struct comparison_request request = {.progress = {progress_report, &progress}};
    struct comparison results = {0};
    struct error err;
    int status = cli_parse(cli, options);

    if (status != CLI_PROCEED)
        return status;
    if (parse(&words, &request, &err) < 0)
        return cli_usage(cli, "%s", err.text);
    status = comparison_run(&request, cli->config.settings, &results, &err);
    progress_clear(&progress);
    if (status < 0)
        return cli_fail(&err);
    note_result(&request, &results);
    return list(cli->format, &request, &results, &err) < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

const struct command command_simulate = {
    .name = "simulate",
    .summary = "Compare policies on a simulated cluster",
    .lists = true,
    .run = run,
};
