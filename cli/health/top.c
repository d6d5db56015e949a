/* iogate top: who loads the storage. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "admin/top_query.h"
#include "cli/commands.h"
#include "cli/output/table.h"
#include "cli/output/terminal.h"
#include "cli/range.h"
#include "common/diag.h"
#include "common/text.h"
#include "common/units.h"

#define DEFAULT_WINDOW_S 30
#define DEFAULT_TABLE_ROWS 20
#define WATCH_EVERY_S 2
#define WATCH_FRAME_LINES 5 /* the title, the header, two about what is left out, the cursor */

struct top_request {
    struct top_query query;
    enum listing_format format;
    enum top_grouping grouping;
    enum top_order order;
    bool from_history;
    double at_s, window_s;
    uint64_t limit;
};

#define FIGURE_COLUMNS(jobs)                                                               \
    "read_bytes_per_s", "write_bytes_per_s", "metadata_ops_per_s", "nodes", jobs, "share", \
        "request_bytes", "operation", "+filesystem", "+bytes_share", "+metadata_share", "+source"

/* CSV and JSON have the first set for every grouping; a table of groups starts with their names. */
static const char *const columns[][18] = {
    [TOP_BY_JOB] = {"job", "user", "name", FIGURE_COLUMNS("+jobs"), "+account", "+label"},
    [TOP_BY_USER] = {"user", FIGURE_COLUMNS("jobs")},
    [TOP_BY_ACCOUNT] = {"account", FIGURE_COLUMNS("jobs")},
};

static enum top_grouping column_set(const struct top_request *request)
{
    return request->format == LISTING_TABLE ? request->grouping : TOP_BY_JOB;
}

static void list_job(struct listing *listing, const struct top_request *request,
                     const struct top_row *row)
{
    char id[16];

    snprintf(id, sizeof id, "%" PRIu32, row->job_id);
    listing_text(listing, !row->job_id || request->grouping != TOP_BY_JOB  ? NULL
                          : row->label && request->format == LISTING_TABLE ? row->label
                                                                           : id);
}

static void list_figures(struct listing *listing, const struct top_request *request,
                         const struct top *top, const struct top_row *row)
{
    double bytes_share = row->filesystem && top->has_bytes ? row->bytes_share : NAN;
    double metadata_share = row->filesystem && top->has_metadata ? row->metadata_share : NAN;
    bool has_bytes = top->has_bytes || top_bytes_per_s(row) > 0;

    listing_rate(listing, has_bytes ? row->read_bytes_per_s : NAN);
    listing_rate(listing, has_bytes ? row->write_bytes_per_s : NAN);
    listing_real(listing, top->has_metadata ? row->metadata_ops_per_s : NAN);
    if (row->nodes > 0)
        listing_count(listing, (uint64_t)row->nodes);
    else
        listing_none(listing);
    listing_count(listing, row->jobs);
    listing_real(listing, request->order == TOP_METADATA ? metadata_share : bytes_share);
    listing_bytes(listing, row->data_requests_per_s > 0
                               ? round(row->requested_bytes_per_s / row->data_requests_per_s)
                               : NAN);
    listing_text(listing, top_commonest_operation(row));
    listing_text(listing, row->filesystem);
    listing_real(listing, bytes_share);
    listing_real(listing, metadata_share);
    listing_text(listing, top_source_names[top->source]);
}

static void list_row(struct listing *listing, const struct top_request *request,
                     const struct top *top, const struct top_row *row)
{
    if (column_set(request) != TOP_BY_JOB) {
        listing_text(listing, top_group_name(row, request->grouping));
        list_figures(listing, request, top, row);
        return;
    }
    list_job(listing, request, row);
    listing_text(listing, row->user);
    listing_text(listing, row->name);
    list_figures(listing, request, top, row);
    listing_text(listing, row->account);
    listing_text(listing, request->grouping == TOP_BY_JOB ? row->label : NULL);
}

static int answer(struct top_request *request, struct top *top, struct error *err)
{
    if ((request->from_history
             ? top_query_at(&request->query, request->at_s, request->window_s, top, err)
             : top_query_now(&request->query, top, err)) < 0)
        return -1;
    top_rank(top, request->grouping, request->order);
    return 0;
}

static int list_top(const struct top_request *request, const struct top *top, size_t limit,
                    struct error *err)
{
    struct listing *listing = listing_create(request->format, columns[column_set(request)]);

    for (size_t i = 0; i < top->count && i < limit; i++)
        list_row(listing, request, top, &top->rows[i]);
    return listing_finish(listing, err);
}

static int print_once(struct top_request *request)
{
    struct top top = {0};
    struct error err;
    int status = answer(request, &top, &err);

    if (status == 0 && (status = list_top(request, &top, request->limit, &err)) == 0) {
        fflush(stdout);
        if (top.count > request->limit && request->format == LISTING_TABLE)
            diag_note("%zu lighter rows are left out: --limit 0 lists all",
                      top.count - (size_t)request->limit);
        for (size_t i = 0; i < request->query.note_count; i++)
            diag_note("%s", request->query.notes[i].text);
    }
    top_release(&top);
    return status < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

static void draw_frame(struct top_request *request)
{
    struct terminal terminal = terminal_measure();
    struct top top = {0};
    struct error err;
    int status = answer(request, &top, &err), lines = terminal.lines - WATCH_FRAME_LINES;

    if (terminal.in_place)
        fputs("\033[H\033[J", stdout);
    if (status == 0) {
        printf("%s, from %s: %zu active\n", units_time(top.to_s).text, top_source_names[top.source],
               top.count);
        for (size_t i = 0; i < request->query.note_count; i++)
            lines -=
                1 + printf("%s\n", TEXT_ESCAPED(request->query.notes[i].text)) / terminal.columns;
        lines /= 1 + (TABLE_WIDTH - 1) / terminal.columns;
        status =
            list_top(request, &top, (size_t)fmin((double)request->limit, fmax(1, lines)), &err);
    }
    if (status < 0)
        printf("%s\n", TEXT_ESCAPED(err.text));
    if (!terminal.in_place)
        putchar('\n');
    top_release(&top);
}

static int watch(struct top_request *request)
{
    static char frame[1 << 16];

    setvbuf(stdout, frame, _IOFBF, sizeof frame);
    do
        draw_frame(request);
    while (fflush(stdout) == 0 && sleep(WATCH_EVERY_S) == 0);
    return EXIT_FAILURE;
}

/* The index of `word`; 0 for NULL, -1 if it is not there. */
static int choose(const char *word, const char *const *words)
{
    for (int i = 0; word && words[i]; i++)
        if (strcmp(word, words[i]) == 0)
            return i;
    return word ? -1 : 0;
}

struct top_options {
    const char *at, *window, *by, *sort, *limit;
    bool watch;
};

static int take_options(const struct top_options *given, struct top_request *request,
                        struct error *err)
{
    int grouping = choose(given->by, (const char *[]){"job", "user", "account", NULL});
    int order = choose(given->sort, (const char *[]){"bytes", "metadata", NULL});
    int64_t at_ms = 0;

    if (grouping < 0)
        return error_set(err, "--by takes job, user or account, not '%s'", given->by);
    if (order < 0)
        return error_set(err, "--sort takes bytes or metadata, not '%s'", given->sort);
    if (given->window &&
        (!units_parse_duration(given->window, &request->window_s) || request->window_s < 1))
        return error_set(err, "--window takes a duration of 1s or more, not '%s'", given->window);
    if (given->limit && !units_parse_count(given->limit, &request->limit))
        return error_set(err, "--limit takes a number of rows, not '%s'", given->limit);
    if (given->watch && (given->at || request->format != LISTING_TABLE))
        return error_set(err,
                         "--watch shows the present as a table: it takes no --at, --csv or --json");
    if (range_parse_at(given->at, &at_ms, err) < 0)
        return -1;
    if (request->limit == 0)
        request->limit = given->limit || request->format != LISTING_TABLE ||
                                 (given->watch && terminal_measure().in_place)
                             ? UINT32_MAX
                             : DEFAULT_TABLE_ROWS;
    request->grouping = grouping;
    request->order = order;
    request->from_history = given->at || given->window;
    request->at_s = given->at ? (double)at_ms / 1000 : NAN;
    return 0;
}

static int run(struct cli *cli)
{
    struct top_request request = {.query.config = &cli->config, .window_s = DEFAULT_WINDOW_S};
    struct top_options given = {0};
    const struct cli_option options[] = {
        {"sort", "bytes|metadata", "what is heaviest; default: bytes", .value = &given.sort},
        {"by", "job|user|account", "one row for each of these; default: job", .value = &given.by},
        {"at", "TIME", "the history up to then, such as 5m for five minutes ago",
         .value = &given.at},
        {"window", "DURATION", "how much of the history; default: 30s", .value = &given.window},
        {"filesystem", "NAME", "only this one", .value = &request.query.filesystem},
        {"limit", "N", "so many rows, or 0 for all; default: 20 in a table", .value = &given.limit},
        {"watch", NULL, "refresh every two seconds, until interrupted", .flag = &given.watch},
        {0},
    };
    int status = cli_parse(cli, options);
    struct error err;

    if (status != CLI_PROCEED)
        return status;
    request.format = cli->format;
    if (take_options(&given, &request, &err) < 0)
        return cli_usage(cli, "%s", err.text);
    status = given.watch ? watch(&request) : print_once(&request);
    top_query_release(&request.query);
    return status;
}

const struct command command_top = {
    .name = "top",
    .summary = "List who loads the storage, by bytes or metadata operations",
    .lists = true,
    .run = run,
};
