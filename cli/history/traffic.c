/* iogate traffic: lists the stored traffic, its sum, or what else is known of the targets. */
#include <math.h>
#include <stdlib.h>

#include "admin/iogated.h"
#include "cli/commands.h"
#include "cli/history/traffic_views.h"
#include "cli/range.h"
#include "common/array.h"
#include "common/diag.h"

static const char *const columns[] = {"start", "end", "target", "read_bytes", "write_bytes", NULL};

static int list_interval(void *arg, const struct traffic_interval *interval, struct error *err)
{
    struct listing *listing = arg;
    bool dated = interval->end_ms > 0;

    (void)err;
    listing_time(listing, dated ? (double)interval->start_ms / 1000 : NAN);
    listing_time(listing, dated ? (double)interval->end_ms / 1000 : NAN);
    listing_text(listing, interval->target);
    listing_count(listing, interval->read_bytes);
    listing_count(listing, interval->write_bytes);
    return 0;
}

static int add_interval(void *arg, const struct traffic_interval *interval, struct error *err)
{
    struct traffic_interval *sum = arg;

    if (sum->end_ms == 0)
        sum->start_ms = interval->start_ms;
    if (interval->end_ms > sum->end_ms)
        sum->end_ms = interval->end_ms;
    if (__builtin_add_overflow(sum->read_bytes, interval->read_bytes, &sum->read_bytes) ||
        __builtin_add_overflow(sum->write_bytes, interval->write_bytes, &sum->write_bytes))
        return error_set(err,
                         "the total passes 2^64 bytes; narrow it with --from, --to or --target");
    return 0;
}

static int list_intervals(struct kb *kb, const struct kb_traffic_filter *filter,
                          struct listing *listing, struct error *err)
{
    return kb_traffic_each(kb, filter, list_interval, listing, err);
}

static int list_total(struct kb *kb, const struct kb_traffic_filter *filter,
                      struct listing *listing, struct error *err)
{
    struct traffic_interval sum = {.target = "total"};

    if (kb_traffic_each(kb, filter, add_interval, &sum, err) < 0)
        return -1;
    list_interval(listing, &sum, err);
    return sum.end_ms == 0;
}

static const struct traffic_view view_intervals = {columns, list_intervals};
static const struct traffic_view view_total = {columns, list_total};

static int list(struct cli *cli, const struct kb_traffic_filter *filter,
                const struct traffic_view *view)
{
    struct error err;
    struct kb *kb = kb_open(cli->config.state_dir, KB_READ, &cli->config.settings->history, &err);

    if (!kb)
        return cli_fail(&err);

    struct listing *listing = listing_create(cli->format, view->columns);
    int status = view->list(kb, filter, listing, &err);

    if ((status > 0 || (status == 0 && listing_is_empty(listing))) &&
        iogated_has_unstored(&cli->config, (double)filter->from_ms / 1000,
                             filter->to_ms ? (double)filter->to_ms / 1000 : INFINITY, &err))
        diag_note("%s", err.text);
    kb_close(kb);
    if (status < 0) {
        listing_abandon(listing);
        return cli_fail(&err);
    }
    return listing_finish(listing, &err) < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

struct choice {
    bool total;
    bool jobs;
    bool stats[4]; /* in the order of their views below */
};

/* NULL if the flags do not go together. */
static const struct traffic_view *chosen_view(const struct choice *choice)
{
    static const struct traffic_view *const bytes[2][2] = {{&view_intervals, &view_total},
                                                           {&view_job_intervals, &view_job_totals}};
    static const struct traffic_view *const stats[] = {&view_service, &view_metadata, &view_space,
                                                       &view_pools};
    const struct traffic_view *view = bytes[choice->jobs][choice->total];

    for (size_t i = 0; i < ARRAY_LENGTH(choice->stats); i++)
        if (choice->stats[i])
            view = view == &view_intervals ? stats[i] : NULL;
    return view;
}

static int run(struct cli *cli)
{
    struct kb_traffic_filter filter = {0};
    const char *from = NULL;
    const char *to = NULL;
    struct choice choice = {0};
    const struct cli_option options[] = {
        {"total", NULL, "one row with the sum; with --jobs, one for each job",
         .flag = &choice.total},
        {"jobs", NULL, "the bytes of each job, from job_stats", .flag = &choice.jobs},
        {"service", NULL, "the OSTs' requests and mean service times", .flag = &choice.stats[0]},
        {"metadata", NULL, "the MDTs' operations", .flag = &choice.stats[1]},
        {"space", NULL, "how full the OSTs were", .flag = &choice.stats[2]},
        {"pools", NULL, "the members of each pool", .flag = &choice.stats[3]},
        {"from", "TIME", "only intervals that end after this date or epoch time", .value = &from},
        {"to", "TIME", "only intervals that start before it", .value = &to},
        {"filesystem", "NAME", "only this file system", .value = &filter.filesystem},
        {"target", "NAME", "only this OST, such as scratch-OST001f", .value = &filter.target},
        {0},
    };
    int status = cli_parse(cli, options);
    struct target_name target;
    struct error err;

    if (status != CLI_PROCEED)
        return status;
    if ((from || to) && range_parse(from, to, &filter.from_ms, &filter.to_ms, &err) < 0)
        return cli_usage(cli, "%s", err.text);
    if (filter.target && !target_parse_mdt(&target, filter.target) &&
        !target_parse(&target, filter.target))
        return cli_usage(cli, "--target: \"%s\" is not a target's name", filter.target);
    if (filter.target)
        filter.target = target.name;
    if (!chosen_view(&choice))
        return cli_usage(cli, "--service, --metadata, --space and --pools each stand alone");
    return list(cli, &filter, chosen_view(&choice));
}

const struct command command_traffic = {
    .name = "traffic",
    .operands = "",
    .summary = "List the bytes that each OST moved in each known interval",
    .lists = true,
    .run = run,
};
