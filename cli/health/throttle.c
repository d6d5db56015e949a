/* iogate throttle: slows a running job for a time, through Lustre's token bucket filter. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "admin/throttle.h"
#include "cli/commands.h"
#include "common/clock.h"
#include "common/diag.h"
#include "common/text.h"
#include "common/units.h"

#define DEFAULT_BANDWIDTH "100MB/s"
#define LEAST_BYTES_PER_S 1000 /* "200" is meant as MB/s, and would all but stop the job */
#define DEFAULT_OPERATIONS "1000"
#define DEFAULT_REQUEST_BYTES 0x1p20

struct throttle_options {
    const char *bandwidth, *operations, *request_size, *duration;
    bool list, stop, print;
};

struct throttle_plan {
    const struct settings *settings;
    struct throttle_request request;
    struct throttled_jobs jobs;
};

static const char *const server_kinds[TBF_SERVICES] = {"OSS", "MDS"};

static struct units_text job_label(const struct throttle_request *request)
{
    struct units_text label = {""};

    text_append(label.text, sizeof label.text, "%" PRIu32, request->job_id);
    if (request->task_id != THROTTLE_WHOLE_JOB)
        text_append(label.text, sizeof label.text, "_%" PRIu32, request->task_id);
    return label;
}

static void list_request(struct listing *listing, const struct throttle_request *request,
                         const struct throttle_outcome *outcome)
{
    listing_text(listing, job_label(request).text);
    listing_text(listing, request->user);
    listing_text(listing, request->name);
    listing_rate(listing, request->bytes_per_s > 0 ? request->bytes_per_s : NAN);
    listing_real(listing, request->ops_per_s > 0 ? request->ops_per_s : NAN);
    listing_text(listing, throttle_state_names[outcome ? outcome->state : THROTTLE_WAITING]);
    listing_text(listing, request->by);
    listing_time(listing, request->start_s);
    listing_time(listing, outcome && outcome->ended_s > 0 ? outcome->ended_s : request->end_s);
    listing_text(listing, *request->stopped_by ? request->stopped_by : NULL);
    listing_text(listing, outcome && *outcome->problem ? outcome->problem : NULL);
}

static int list(const struct cli *cli, struct error *err)
{
    static const char *const columns[] = {"job",       "user",        "name",     "bytes_per_s",
                                          "ops_per_s", "state",       "by",       "+start",
                                          "end",       "+stopped_by", "+problem", NULL};
    struct throttle_requests requests;
    struct throttle_status status = {0};
    int result = -1;

    if (throttle_requests_read(cli->config.state_dir, &requests, err) == 0 &&
        throttle_status_read(cli->config.state_dir, &status, err) == 0) {
        struct listing *listing = listing_create(cli->format, columns);

        for (size_t i = requests.count; i-- > 0;) {
            const struct throttle_outcome *outcome =
                throttle_outcome_of(&status, requests.items[i].serial);

            list_request(listing, &requests.items[i], outcome);
            if (outcome && outcome->state != THROTTLE_ENDED && *outcome->problem)
                diag_warning("job %s: %s", job_label(&requests.items[i]).text, outcome->problem);
        }
        result = listing_finish(listing, err);
    }
    free(requests.items);
    throttle_status_release(&status);
    return result;
}

static int stop(const struct cli *cli, const struct throttle_request *request, struct error *err)
{
    struct throttle_status left;
    int result =
        throttle_stop(cli->config.state_dir, request->job_id, request->task_id, &left, err);

    for (size_t i = 0; result == 0 && i < left.rule_count; i++)
        printf("%s  # on %s\n", tbf_stop_command(left.rules[i].service, left.rules[i].name).text,
               TEXT_ESCAPED(left.rules[i].server));
    if (result == 0 && left.rule_count > 0)
        result = error_set(
            err, "iogated has not removed every rule yet; it will when it can, or run the above");
    else if (result == 0)
        printf("job %s is no longer throttled\n", job_label(request).text);
    throttle_status_release(&left);
    return result;
}

static void print_limit(const struct throttle_plan *plan, const struct tbf_rule *rule)
{
    if (rule->service == TBF_OST_IO)
        printf("%s, in requests of %s", units_rate(rule->total).text,
               units_bytes(plan->request.request_bytes).text);
    else
        printf("%.0f metadata requests a second", rule->total);
    if (rule->floored)
        printf(" (throttle.min_requests allows no less)");
}

static int print_start(void *arg, const struct tbf_rule *rule, struct error *err)
{
    const struct throttle_plan *plan = arg;

    (void)err;
    printf("# On each %s, for at most ", server_kinds[rule->service]);
    print_limit(plan, rule);
    printf(" %s:\n%s\n", throttle_server_count(plan->settings, rule->service) ? "in all" : "there",
           tbf_start_command(rule).text);
    return 0;
}

static int print_stop(void *arg, const struct tbf_rule *rule, struct error *err)
{
    (void)arg, (void)err;
    printf("#   %s\n", tbf_stop_command(rule->service, rule->name).text);
    return 0;
}

/* Ends the walk at the first rule, since all of one service have the same limit. */
static int print_applied(void *arg, const struct tbf_rule *rule, struct error *err)
{
    (void)err;
    printf("  at most ");
    print_limit(arg, rule);
    putchar('\n');
    return -1;
}

static int each_rule(struct throttle_plan *plan, enum tbf_service service, tbf_rule_fn *visit,
                     struct error *err)
{
    return throttle_each_rule(plan->settings, &plan->request, &plan->jobs, service,
                              throttle_server_count(plan->settings, service), visit, plan, err);
}

static int print_commands(struct throttle_plan *plan, struct error *err)
{
    puts("# Nothing was changed. A server needs Lustre 2.15 or later, and the policy 'tbf jobid':");
    for (int service = 0; service < TBF_SERVICES; service++)
        if ((service == TBF_OST_IO ? plan->request.bytes_per_s : plan->request.ops_per_s) > 0)
            printf("#   %s\n# Only if that shows no policy started but fifo, turn it on:\n#   %s\n",
                   tbf_read_command(service).text, tbf_enable_command(service).text);
    for (int service = 0; service < TBF_SERVICES; service++)
        if (each_rule(plan, service, print_start, err) < 0)
            return -1;
    printf("# A rule never ends by itself. At %s, or when the job ends, run:\n",
           units_time(plan->request.end_s).text);
    for (int service = 0; service < TBF_SERVICES; service++)
        each_rule(plan, service, print_stop, err);
    return 0;
}

static int apply(const struct cli *cli, struct throttle_plan *plan, struct error *err)
{
    struct throttle_outcome outcome;

    if (throttle_submit(cli->config.state_dir, &plan->request, &outcome, err) < 0)
        return -1;
    printf("job %s of %s is throttled until %s, or its end\n", job_label(&plan->request).text,
           TEXT_ESCAPED(plan->request.user), units_time(plan->request.end_s).text);
    for (int service = 0; service < TBF_SERVICES; service++)
        each_rule(plan, service, print_applied, err);
    if (*outcome.problem)
        diag_warning("not on every server: %s", outcome.problem);
    return 0;
}

static int start(const struct cli *cli, struct throttle_plan *plan, bool print, struct error *err)
{
    struct throttle_request *request = &plan->request;
    int status = throttle_find_jobs(request, &plan->jobs, err);
    uint32_t *found = plan->jobs.ids;

    /* A server has no squeue, and its administrator can still use the commands. */
    if (status < 0 && print && request->task_id == THROTTLE_WHOLE_JOB) {
        diag_warning("%s; taking it for one job on one node", err->text);
        plan->jobs = (struct throttled_jobs){&request->job_id, 1, 1};
        status = 0;
    }
    if (status == 0 && request->request_bytes == 0)
        request->request_bytes = throttle_request_bytes(&cli->config, &plan->jobs);
    if (request->request_bytes == 0)
        request->request_bytes = DEFAULT_REQUEST_BYTES;
    if (status == 0)
        status = print ? print_commands(plan, err) : apply(cli, plan, err);
    free(found);
    return status;
}

static int take_job(const struct cli *cli, struct throttle_request *request)
{
    const char *text = cli->operands[0], *task = strchr(text, '_');
    char job[16];
    uint64_t id, task_id = THROTTLE_WHOLE_JOB;

    if (!text_copy(job, sizeof job, text) && !task)
        job[0] = '\0';
    job[strcspn(job, "_")] = '\0';
    if (!units_parse_count(job, &id) || id == 0 || id > UINT32_MAX ||
        (task && (!units_parse_count(task + 1, &task_id) || task_id >= THROTTLE_WHOLE_JOB)))
        return cli_usage(cli, "'%s' is not a job or one task, such as 123 or 123_4", text);
    request->job_id = (uint32_t)id;
    request->task_id = (uint32_t)task_id;
    return CLI_PROCEED;
}

/* Where servers are configured, a default goes only to the kind that is. */
static int take_limits(const struct cli *cli, struct throttle_options *given,
                       struct throttle_request *request)
{
    const struct throttle_settings *servers = &cli->config.settings->throttle;
    double duration_s;

    if (!given->bandwidth && !given->operations) {
        given->bandwidth = given->print || *servers->oss ? DEFAULT_BANDWIDTH : NULL;
        given->operations = given->print || *servers->mds ? DEFAULT_OPERATIONS : NULL;
    }
    if (given->bandwidth && !(units_parse_rate(given->bandwidth, &request->bytes_per_s) &&
                              request->bytes_per_s >= LEAST_BYTES_PER_S))
        return cli_usage(cli, "--bandwidth takes a rate with its unit, such as 200MB/s");
    if (given->operations &&
        !(units_parse_real(given->operations, &request->ops_per_s) && request->ops_per_s > 0))
        return cli_usage(cli, "--operations takes a number above 0");
    if (given->request_size && !(units_parse_bytes(given->request_size, &request->request_bytes) &&
                                 request->request_bytes >= 1))
        return cli_usage(cli, "--request-size takes a size, such as 4MiB");
    if (!units_parse_duration(given->duration, &duration_s) || duration_s < 1 ||
        duration_s > THROTTLE_MAX_S)
        return cli_usage(cli, "--for takes a duration from 1s to 1d, such as 30m");
    if (!given->print &&
        ((given->bandwidth && !*servers->oss) || (given->operations && !*servers->mds)))
        return cli_usage(cli, "that needs servers in throttle.%s, or --print",
                         *servers->oss ? "mds" : "oss");
    request->start_s = clock_now_s();
    request->end_s = request->start_s + duration_s;
    return CLI_PROCEED;
}

static int run(struct cli *cli)
{
    struct throttle_options given = {.duration = "30m"};
    const struct cli_option options[] = {
        {"bandwidth", "RATE",
         "for the whole job or array (" DEFAULT_BANDWIDTH ", if neither is given)",
         .value = &given.bandwidth},
        {"operations", "N",
         "metadata requests a second (" DEFAULT_OPERATIONS ", if neither is given)",
         .value = &given.operations},
        {"for", "DURATION", "how long, at most 1d (30m)", .value = &given.duration},
        {"request-size", "SIZE", "of its bulk requests (as measured, or 1MiB)",
         .value = &given.request_size},
        {"print", NULL, "only print the lctl commands, as it does without throttle.command",
         .flag = &given.print},
        {"stop", NULL, "end the job's throttle now", .flag = &given.stop},
        {"list", NULL, "list the throttles, newest first, and who set them", .flag = &given.list},
        {0},
    };
    struct throttle_plan plan = {0};
    int status = cli_parse(cli, options);
    struct error err;

    if (status != CLI_PROCEED)
        return status;
    if (given.list == (cli->operand_count > 0) || (given.list && given.stop))
        return cli_usage(cli, "give a job or --list");
    if (given.list)
        return list(cli, &err) < 0 ? cli_fail(&err) : EXIT_SUCCESS;
    if (cli->format != LISTING_TABLE)
        return cli_usage(cli, "only --list takes --csv or --json");
    if ((status = take_job(cli, &plan.request)) != CLI_PROCEED)
        return status;
    if (given.stop)
        return stop(cli, &plan.request, &err) < 0 ? cli_fail(&err) : EXIT_SUCCESS;
    if (cli->config_is_bad)
        return EXIT_FAILURE;
    plan.settings = cli->config.settings;
    given.print |= !*plan.settings->throttle.command;
    if ((status = take_limits(cli, &given, &plan.request)) != CLI_PROCEED)
        return status;
    return start(cli, &plan, given.print, &err) < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

const struct command command_throttle = {
    .name = "throttle",
    .operands = "JOB|--list",
    .summary = "Slow a running job's I/O for a time, or print how",
    .max_operands = 1,
    .lists = true,
    .rescues = true,
    .run = run,
};
