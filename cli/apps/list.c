/* iogate apps: the listing, and --explain. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/apps/apps.h"
#include "common/diag.h"
#include "common/text.h"
#include "common/units.h"
#include "statefiles/explain.h"

/* clang-format off */
static const char *const columns[] = {
    "user", "name", "nodes", "status", "runs",
    "filesystem", "period_s", "burst_bytes", "+burst_bytes_per_s", "+footprint", "+evidence",
    "+pool", "+steady", "+peak_is_lower_bound", "+first_burst_s", "+read_share",
    "+startup_read_bytes", "+startup_read_s", "+confidence",
    "+max_nodes", "+runtime_s", "+examined_runs", "+supporting_runs", "+last_run", "+generic",
    "+source", "override", "+details", "mean_bytes_per_s", "metadata_ops_per_s", NULL,
};
/* clang-format on */

static double if_known(bool known, double value)
{
    return known ? value : NAN;
}

static void list_count(struct listing *listing, int64_t count)
{
    if (count > 0)
        listing_integer(listing, count);
    else
        listing_none(listing);
}

static void list_flag(struct listing *listing, bool known, bool flag)
{
    if (known)
        listing_flag(listing, flag);
    else
        listing_none(listing);
}

static void list_bursts(struct listing *listing, const struct pattern *pattern, bool heavy)
{
    listing_text(listing, heavy ? pattern->filesystem : NULL);
    listing_seconds(listing, if_known(heavy && !pattern->steady, pattern->period_s));
    listing_bytes(listing, if_known(heavy && !pattern->steady, pattern->burst_bytes));
    listing_rate(listing, if_known(heavy, pattern->burst_bytes_per_s));
    list_count(listing, heavy ? pattern->footprint : 0);
}

static void list_traits(struct listing *listing, const struct pattern *pattern, bool heavy)
{
    listing_text(listing, heavy && *pattern->pool ? pattern->pool : NULL);
    list_flag(listing, heavy, pattern->steady);
    list_flag(listing, heavy, pattern->peak_is_lower_bound);
    listing_seconds(listing, if_known(heavy && pattern->first_burst_s > 0, pattern->first_burst_s));
    listing_real(listing, if_known(heavy, pattern->read_share));
    listing_bytes(listing, if_known(heavy, pattern->startup_read_bytes));
    listing_seconds(listing, if_known(heavy, pattern->startup_read_s));
    listing_real(listing, if_known(heavy && pattern->confidence > 0, pattern->confidence));
}

static void list_app(struct listing *listing, const struct appkey_rules *rules,
                     struct application *app)
{
    const struct pattern *pattern = &app->pattern;
    char *details = app->evidence;

    listing_text(listing, pattern->key.user);
    listing_text(listing, pattern->key.name);
    list_count(listing, pattern->key.nodes);
    listing_text(listing, app_status_names[app->status]);
    listing_integer(listing, pattern->runs);
    list_bursts(listing, pattern, app->status != APP_LIGHT);
    listing_text(listing, strsep(&details, "\n"));
    list_traits(listing, pattern, app->status != APP_LIGHT);
    list_count(listing, appkey_band(rules, pattern->key.nodes).most);
    listing_seconds(listing, if_known(pattern->runtime_s > 0, pattern->runtime_s));
    listing_integer(listing, app->examined_runs);
    listing_integer(listing, app->supporting_runs);
    listing_time(listing, if_known(app->last_run_s > 0, app->last_run_s));
    listing_flag(listing, app->generic);
    listing_text(listing, app_source_names[app->source]);
    listing_text(listing, app->override == APP_AS_MINED ? NULL : app_override_names[app->override]);
    listing_text(listing, details);
    listing_rate(listing, if_known(app->status != APP_LIGHT, pattern_mean_bytes_per_s(pattern)));
    listing_real(listing, if_known(pattern->metadata_ops_per_s > 0, pattern->metadata_ops_per_s));
}

static void explain_heading(const struct appkey_rules *rules, const struct application *app)
{
    const struct appkey *key = &app->pattern.key;
    struct node_range band = appkey_band(rules, key->nodes);

    printf("%s of %s on ", TEXT_ESCAPED(key->name), TEXT_ESCAPED(key->user));
    if (key->nodes == 0)
        printf("any number of nodes");
    else if (band.most > band.least)
        printf("%u to %u nodes", band.least, band.most);
    else
        printf("%u node%s", key->nodes, text_plural(key->nodes));
    printf(": %s", app_status_names[app->status]);
    if (app->override != APP_AS_MINED)
        printf(" (%s)", app_override_names[app->override]);
    else if (app->status != APP_LIGHT && app->pattern.confidence > 0)
        printf(", confidence %.2f", app->pattern.confidence);
    putchar('\n');
}

static void explain_traits(const struct pattern *pattern)
{
    char text[EXPLAIN_SIZE];

    explain_pattern(pattern, text);
    printf("  pattern:  %s\n", text);
    if (pattern->read_share >= 0.005)
        printf("            %.0f%% of its bytes are read\n", 100 * pattern->read_share);
    if (pattern->first_burst_s > 0)
        printf("            its first burst comes after %s\n",
               units_duration(pattern->first_burst_s).text);
    if (pattern->startup_read_bytes > 0)
        printf("            it begins by reading %s in %s\n",
               units_bytes(pattern->startup_read_bytes).text,
               units_duration(pattern->startup_read_s).text);
}

static void explain_app(const struct appkey_rules *rules, struct application *app)
{
    char *rest = *app->evidence ? app->evidence : NULL;

    explain_heading(rules, app);
    for (const char *label = "why:"; rest && *rest; label = "") {
        char line[4 * sizeof app->evidence];

        printf("  %-10s%s\n", label, text_escape(line, sizeof line, strsep(&rest, "\n")));
    }
    if (app->status != APP_LIGHT)
        explain_traits(&app->pattern);
    if (app->last_run_s > 0)
        printf("  runs:     %d from %s to %s; %d examined\n", app->pattern.runs,
               units_time(app->first_run_s).text, units_time(app->last_run_s).text,
               app->examined_runs);
    if (app->generic)
        printf("  name:     generic; a job needs a name of its own or --io-app to be recognised\n");
}

struct app_printer {
    const struct apps_request *request;
    const struct appkey_rules *rules;
    struct listing *listing; /* NULL to explain */
    bool skips_heavy;        /* they have been explained already */
    size_t shown, hidden, forgotten;
};

/* Whoever asks why one application was not validated gets the answer without --all. */
static bool shows_light(const struct app_printer *printer)
{
    const struct apps_request *request = printer->request;

    return request->all ||
           (request->explain && (printer->listing || request->name || request->user));
}

static int print_app(void *arg, const struct application *stored, struct error *err)
{
    struct app_printer *printer = arg;
    const struct apps_request *request = printer->request;

    (void)err;
    if (!apps_selects(request, printer->rules, &stored->pattern.key))
        return 0;
    if (printer->skips_heavy && stored->status != APP_LIGHT)
        return 0;
    if (stored->status == APP_LIGHT && !shows_light(printer)) {
        printer->hidden++;
        printer->forgotten += stored->override == APP_FORGOTTEN;
        return 0;
    }

    struct application app = *stored;

    if (printer->shown++ > 0 && !printer->listing)
        putchar('\n');
    if (printer->listing)
        list_app(printer->listing, printer->rules, &app);
    else
        explain_app(printer->rules, &app);
    return 0;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct application *a = left, *b = right;
    double more = pattern_mean_bytes_per_s(&b->pattern) - pattern_mean_bytes_per_s(&a->pattern);

    if (a->status != b->status)
        return a->status == APP_VALIDATED || b->status == APP_LIGHT ? -1 : 1;
    return more != 0 ? (more > 0) - (more < 0) : appkey_compare(&a->pattern.key, &b->pattern.key);
}

static int explain_heavy(struct app_printer *printer, struct kb *kb, struct error *err)
{
    struct application *apps = NULL;
    size_t count = 0;
    int status = kb_apps_list(kb, &apps, &count, err);

    if (count > 0)
        qsort(apps, count, sizeof *apps, heaviest_first);
    for (size_t i = 0; i < count && apps[i].status != APP_LIGHT; i++)
        print_app(printer, &apps[i], err);
    printer->skips_heavy = true;
    free(apps);
    return status;
}

static void note_hidden(const struct app_printer *printer, const struct mining *mining)
{
    fflush(stdout);
    if (printer->forgotten > 0)
        diag_note("%zu forgotten application%s not shown; --all lists every one",
                  printer->forgotten, text_plural(printer->forgotten));
    else if (printer->shown == 0 && !*mining->method)
        diag_note("nothing has been mined yet; run `iogate mine`");
    else if (printer->shown == 0)
        diag_note("%s", printer->hidden ? "none is heavy; --explain --all says why"
                                        : "no application matches");
    else if (!printer->listing && printer->hidden > 0)
        diag_note("--all explains the %zu light application%s too", printer->hidden,
                  text_plural(printer->hidden));
}

static int print_apps(const struct cli *cli, const struct apps_request *request, struct kb *kb,
                      const struct mining *mining, struct error *err)
{
    struct app_printer printer = {.request = request, .rules = &mining->rules};
    bool is_table = cli->format == LISTING_TABLE;

    if (!request->explain || !is_table)
        printer.listing = listing_create(cli->format, columns);
    listing_heaviest_first(printer.listing, "mean_bytes_per_s");

    int status = request->explain && is_table ? explain_heavy(&printer, kb, err) : 0;

    if (status == 0)
        status = kb_apps_each(kb, print_app, &printer, err);
    if (printer.listing && status < 0)
        listing_abandon(printer.listing);
    else if (printer.listing)
        status = listing_finish(printer.listing, err);
    if (status == 0 && is_table)
        note_hidden(&printer, mining);
    return status;
}

int apps_list(const struct cli *cli, const struct apps_request *request)
{
    struct mining mining;
    struct error err;
    struct kb *kb = kb_open(cli->config.state_dir, KB_READ, &cli->config.settings->history, &err);
    int rc =
        kb && kb_mining(kb, &mining, &err) == 0 ? print_apps(cli, request, kb, &mining, &err) : -1;

    kb_close(kb);
    return rc < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}
