/* iogate signature: one application's traffic during a run, second by second. */
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "analysis/report/signature_plot.h"
#include "cli/commands.h"
#include "cli/output/progress.h"
#include "common/diag.h"
#include "common/text.h"
#include "common/units.h"
#include "miner/signature/check.h"

#define PLOT_ROWS 12
#define ADVISED_RUNS 5 /* Liu 2016, 4.2 */

struct request {
    const char *user, *name, *nodes, *method, *svg;
    struct signature_options options;
    struct appkey key;
};

static int check_request(struct request *request, const struct settings *settings,
                         struct error *err)
{
    enum signature_method *method = &request->options.method;
    uint64_t nodes;

    if (!request->user || !request->name || !request->nodes)
        return error_set(err, "name the application with --user, --name and --nodes");
    if (!units_parse_count(request->nodes, &nodes) || nodes > UINT32_MAX)
        return error_set(err, "--nodes: \"%s\" is not a number of nodes", request->nodes);
    while (request->method && strcmp(request->method, signature_method_name(*method)) != 0)
        if (++*method == SIGNATURE_METHODS)
            return error_set(err, "--method: \"%s\" is not iosi, thesis, dtw or median",
                             request->method);
    appkey_of_job(&request->key, &settings->names, request->user, request->name, (uint32_t)nodes);
    return 0;
}

static int check(struct signature *signature, struct kb *kb, const struct settings *settings,
                 const struct app_runs *runs, const struct request *request, struct error *err)
{
    struct progress progress = {0};
    struct miner miner = {kb, settings, miner_method_find(NULL, err),
                          .progress = {progress_report, &progress}};
    struct application mined;
    int rc = signature_mined_app(&miner, &request->key, &mined, err);

    progress_clear(&progress);
    if (rc == 0)
        signature_check(signature, &request->options, runs, &mined, settings);
    return rc;
}

static int extract(struct signature *signature, const struct config *config,
                   struct request *request, struct error *err)
{
    struct kb *kb = kb_open(config->state_dir, KB_READ, &config->settings->history, err);
    struct run_log log = {0};
    int rc = kb ? run_log_group(&log, kb, &config->settings->names, err) : -1;
    const struct app_runs *app = rc == 0 ? run_log_find(&log, &request->key) : NULL;

    if (rc == 0 && !app)
        rc = error_set(err,
                       "no finished job of %s is named \"%s\" and has %s nodes; see `iogate jobs`",
                       request->user, request->name, request->nodes);
    if (rc == 0 && signature_extract(signature, kb, app, &request->options, err) < 1)
        rc = -1;
    if (rc == 0)
        rc = check(signature, kb, config->settings, app, request, err);
    run_log_release(&log);
    kb_close(kb);
    return rc;
}

static int list(const struct signature *signature, enum listing_format format, struct error *err)
{
    static const char *const columns[] = {"second", "bytes_per_s", NULL};
    struct listing *listing = listing_create(format, columns);

    for (size_t i = 0; i < signature->seconds; i++) {
        listing_count(listing, i);
        listing_rate(listing, signature->bytes_per_s[i]);
    }
    return listing_finish(listing, err);
}

static void show(const struct signature *signature, const struct plot *plot,
                 enum signature_method method)
{
    struct winsize size = {0};

    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) < 0 || size.ws_col == 0)
        size.ws_col = 80;
    plot_terminal(stdout, plot, size.ws_col, PLOT_ROWS);
    printf("\n%s", units_bytes(signature->bytes).text);
    if (signature->bursts > 0)
        printf(" in %zu burst%s", signature->bursts, text_plural(signature->bursts));
    printf(" over %s on %s\n", units_duration((double)signature->seconds).text,
           signature->filesystem);
    printf("%s, from %zu of %zu runs, %s at steps of %s\n", signature_method_name(method),
           signature->runs_used, signature->runs_covered,
           signature->per_ost ? "each OST" : "summed traffic",
           units_duration(signature->step_s).text);
}

static int present(const struct signature *signature, const struct request *request,
                   enum listing_format format, struct error *err)
{
    struct signature_plot drawing;

    signature_plot_make(&drawing, signature, &request->key, request->options.reads);
    if (request->svg && plot_svg_save(request->svg, &drawing.plot, err) < 0)
        return -1;
    if (signature->disagrees && signature->expected_bytes == 0)
        diag_note("doubtful: mining finds no such I/O of this application, so the bursts may be "
                  "other jobs'; see `iogate apps --explain`");
    else if (signature->disagrees)
        diag_note("doubtful: this signature has %s, but mining finds %s in such a run; see `iogate "
                  "apps --explain`",
                  units_bytes(signature->bytes).text, units_bytes(signature->expected_bytes).text);
    if (signature->from_pattern)
        diag_note("too many bursts collide to be followed one by one, so these are the mined ones");
    else if (signature->bytes == 0)
        diag_note("no burst of %s recurs across the runs",
                  request->options.reads ? "reads" : "writes");
    else if (signature->runs_covered < ADVISED_RUNS)
        diag_note("with fewer than %d runs, bursts may be missing or be other jobs'", ADVISED_RUNS);
    if (format != LISTING_TABLE)
        return list(signature, format, err);
    show(signature, &drawing.plot, request->options.method);
    return 0;
}

static int run(struct cli *cli)
{
    struct request request = {0};
    const struct cli_option options[] = {
        {"user", "USER", "the application's user", .value = &request.user},
        {"name", "NAME", "its job name", .value = &request.name},
        {"nodes", "N", "its number of nodes", .value = &request.nodes},
        {"method", "NAME", "iosi (the default), thesis, dtw or median", .value = &request.method},
        {"reads", NULL, "of reading rather than writing", .flag = &request.options.reads},
        {"filesystem", "NAME", "on this file system (the one it uses most)",
         .value = &request.options.filesystem},
        {"svg", "FILE", "also write the plot to this file", .value = &request.svg},
        {0},
    };
    struct signature signature = {0};
    struct error err;
    int status = cli_parse(cli, options);

    if (status != CLI_PROCEED)
        return status;
    if (check_request(&request, cli->config.settings, &err) < 0)
        return cli_usage(cli, "%s", err.text);
    status = extract(&signature, &cli->config, &request, &err);
    if (status == 0)
        status = present(&signature, &request, cli->format, &err);
    signature_release(&signature);
    return status < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

const struct command command_signature = {
    .name = "signature",
    .summary = "Plot or list an application's traffic during a run, second by second",
    .lists = true,
    .run = run,
};
