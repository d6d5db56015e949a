/* iogate trends: is the storage getting worse, since when, and together with what? */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/storage/regime.h"
#include "cli/commands.h"
#include "cli/range.h"
#include "cli/storage/trend_views.h"
#include "common/diag.h"
#include "common/text.h"
#include "common/units.h"

struct request {
    const char *input, *show, *short_window, *long_window, *note, *at;
    bool probes, forget;
    struct observation_columns columns;
    const struct trend_view *view;
    double short_s, long_s, at_s;
};

static int check_event(struct request *request, struct error *err)
{
    int64_t at_ms = 0;

    if (!request->at || !request->note == !request->forget)
        return error_set(err, "--at TIME goes with either --note TEXT or --forget");
    if (request->note && (!*request->note || strlen(request->note) >= EVENT_TEXT_SIZE))
        return error_set(err, "--note takes 1 to %d bytes", EVENT_TEXT_SIZE - 1);
    if (range_parse_at(request->at, &at_ms, err) < 0)
        return error_set(err, "--at: \"%s\" is not a date or time", request->at);
    request->at_s = (double)at_ms / 1000;
    return 0;
}

static int check_request(struct request *request, struct error *err)
{
    const struct observation_columns *columns = &request->columns;

    if (request->at || request->note || request->forget)
        return check_event(request, err);
    if (request->input && (!columns->time || !columns->value || request->probes))
        return error_set(err, "--input needs --time and --value, and excludes --probes");
    if (!request->input && (columns->time || columns->value || columns->group || columns->kind ||
                            columns->attributes || columns->timezone))
        return error_set(err, "columns and their time zone belong to --input FILE");
    request->long_s = INFINITY;
    if (!units_parse_duration(request->short_window, &request->short_s) ||
        (strcmp(request->long_window, "all") != 0 &&
         !units_parse_duration(request->long_window, &request->long_s)) ||
        request->short_s < 60 || request->long_s <= request->short_s)
        return error_set(
            err,
            "--short and --long take a time of 1m or more and a longer one, such as 14d and 49d");
    request->view = trend_view_find(request->show);
    if (!request->view)
        return error_set(err, "--show: there is no listing \"%s\"", request->show);
    if (request->view->needs_attributes &&
        (request->probes || (request->input && !columns->attributes)))
        return error_set(err, "--show %s needs mined runs, or a table's --attributes",
                         request->show);
    return 0;
}

static int set_event(const struct config *config, const struct request *request, struct error *err)
{
    struct kb *kb = kb_open(config->state_dir, KB_WRITE, &config->settings->history, err);
    int status = kb ? kb_event_set(kb, request->at_s, request->note, err) : -1;

    kb_close(kb);
    return status;
}

/* For `status`, which cannot afford to time the runs. Who may only read still gets the listing. */
static void keep_regime(const struct config *config, double start_s)
{
    struct error err;
    struct kb *kb = kb_open(config->state_dir, KB_WRITE, &config->settings->history, &err);

    if (!kb || kb_regime_set(kb, start_s, &err) < 0)
        diag_warning("'iogate status' will not know of this regime: %s", err.text);
    kb_close(kb);
}

static int read_runs(struct observations *set, struct kb *kb, const struct config *config,
                     struct error *err)
{
    struct slowdowns runs;
    double start_s, known_s;
    int status = slowdowns_measure(&runs, kb, config->settings, &(struct slowdown_filter){0}, err);

    if (status == 0)
        status = observations_of_runs(set, &runs, err);
    slowdowns_release(&runs);
    if (status < 0 || regime_find(set, &start_s, err) < 0 || kb_regime(kb, &known_s, err) < 0)
        return -1;
    if (start_s != known_s)
        keep_regime(config, start_s);
    return 0;
}

static int read_study(struct trend_study *study, const struct config *config,
                      const struct request *request, struct error *err)
{
    struct kb *kb = kb_open(config->state_dir, KB_READ, &config->settings->history, err);
    int status = kb ? kb_events(kb, &study->events, &study->event_count, err) : -1;

    if (status < 0 && request->input) {
        diag_warning("going on without events: %s", err->text);
        status = 0;
    }
    if (status == 0 && request->input)
        status = observations_read(&study->set, request->input, &request->columns, err);
    else if (status == 0 && request->probes)
        status = observations_of_probes(&study->set, kb, request->short_s, err);
    else if (status == 0 && strcmp(request->show, "events") != 0)
        status = read_runs(&study->set, kb, config, err);
    kb_close(kb);
    return status;
}

static void remark_on_input(const struct trend_study *study, const struct request *request)
{
    size_t skipped = study->set.skipped, unscaled = 0, with_regions = 0;

    for (size_t i = 0; i < study->count; i++) {
        unscaled += study->trends[i].all.items->unscaled;
        with_regions += study->trends[i].crossover_count >= 2;
    }
    if (skipped > 0)
        diag_note("left out %zu row%s without a value", skipped, text_plural(skipped));
    if (unscaled > 0)
        diag_note("negative values leave %zu group%s without a fraction of peak; the averages are "
                  "then in the table's own unit",
                  unscaled, text_plural(unscaled));
    if (study->count == 0 && request->input)
        diag_note("%s: no row has a value", request->input);
    else if (study->count == 0 && strcmp(request->show, "events") != 0)
        diag_note("there is nothing to go on; run 'iogate %s'", request->probes ? "probe" : "mine");
    else if (with_regions == 0 && strcmp(request->show, "regions") == 0)
        diag_note("a region takes two crossovers, and no group has had them; see --show averages");
}

static int remark_on_regime(const struct trend_study *study, struct error *err)
{
    const char *group = "";
    double last_s = 0, start_s;

    for (size_t i = 0; i < study->count; i++) {
        if (regime_of_group(study->trends[i].all, &start_s, err) < 0)
            return -1;
        if (start_s > last_s) {
            last_s = start_s;
            group = study->trends[i].all.items->group;
        }
    }
    if (last_s > 0)
        diag_note("the last lasting change was at %s%s%s", units_time(last_s).text,
                  *group ? ", in " : "", group);
    return 0;
}

static int analyse(struct trend_study *study, const struct request *request, struct error *err)
{
    struct observations *set = &study->set;

    observations_to_fractions(set);
    study->count = 0;
    study->trends = calloc(set->count + 1, sizeof(*study->trends));
    if (!study->trends)
        return error_no_memory(err);
    for (size_t first = 0; first < set->count;) {
        struct stretch group = {set->items + first, observations_in_group(set, first)};

        if (trend_make(&study->trends[study->count++], group, request->short_s, request->long_s,
                       err) < 0)
            return -1;
        first += group.count;
    }
    remark_on_input(study, request);
    return remark_on_regime(study, err);
}

static int list(const struct cli *cli, const struct request *request, struct error *err)
{
    struct trend_study study = {0};
    int status =
        read_study(&study, &cli->config, request, err) < 0 ? -1 : analyse(&study, request, err);

    if (status == 0) {
        struct listing *listing = listing_create(cli->format, request->view->columns);

        if (request->view->list_all)
            request->view->list_all(listing, &study);
        for (size_t i = 0; request->view->list_group && i < study.count; i++)
            request->view->list_group(listing, &study, &study.trends[i]);
        status = listing_finish(listing, err);
    }
    for (size_t i = 0; i < study.count; i++)
        trend_release(&study.trends[i]);
    free(study.trends);
    free(study.events);
    observations_release(&study.set);
    return status;
}

static int run(struct cli *cli)
{
    struct request request = {.show = "regions", .short_window = "14d", .long_window = "49d"};
    const struct cli_option options[] = {
        {"show", "WHAT",
         "regions (the default), crossovers, averages, correlations, transients, causes or events",
         .value = &request.show},
        {"probes", NULL, "study the probes rather than the mined runs", .flag = &request.probes},
        {"input", "FILE", "study this table instead", .value = &request.input},
        {"time", "COL", "its column of times", .value = &request.columns.time},
        {"value", "COL", "its column of performance, where more is better",
         .value = &request.columns.value},
        {"group", "COL[,COL]", "columns that part it into groups", .value = &request.columns.group},
        {"peak-by", "COL[,COL]", "columns whose rows have a peak of their own",
         .value = &request.columns.kind},
        {"attributes", "COL[,COL]", "columns that may explain it",
         .value = &request.columns.attributes},
        {"timezone", "ZONE", "of its times that name none (history.timezone)",
         .value = &request.columns.timezone},
        {"short", "DURATION", "the short window (14d)", .value = &request.short_window},
        {"long", "DURATION", "the long window (49d), or all", .value = &request.long_window},
        {"note", "TEXT", "note an event, such as an upgrade", .value = &request.note},
        {"forget", NULL, "remove an event", .flag = &request.forget},
        {"at", "TIME", "the event's date or time", .value = &request.at},
        {0},
    };
    struct error err;
    int status = cli_parse(cli, options);

    if (status != CLI_PROCEED)
        return status;
    if (check_request(&request, &err) < 0)
        return cli_usage(cli, "%s", err.text);
    if (!request.columns.timezone)
        request.columns.timezone = cli->config.settings->history.timezone;
    status = request.view ? list(cli, &request, &err) : set_event(&cli->config, &request, &err);
    return status < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

const struct command command_trends = {
    .name = "trends",
    .summary = "Find when the storage's performance changed, and what went with it",
    .lists = true,
    .run = run,
};
