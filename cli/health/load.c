/* iogate load: the load table, as the gate sees it. */
#include <math.h>
#include <stdlib.h>

#include "admin/ost_groups.h"
#include "cli/commands.h"
#include "cli/health/heatmap.h"
#include "common/clock.h"
#include "common/diag.h"
#include "common/units.h"
#include "loadtable/reader.h"

static const char *const ost_columns[] = {
    "target",
    "+filesystem",
    "state",
    "+known",
    "read_bytes_per_s",
    "write_bytes_per_s",
    "+mean_bytes_per_s",
    "capacity_bytes_per_s",
    "utilization",
    "age_s",
    "+capacity_origin",
    "pool",
    "fullness",
    "slowness",
    "+metadata_ops_per_s",
    "+metadata_load",
    "troubles",
    "+recent_bytes_per_s",
    "+sustained_bytes_per_s",
    NULL,
};

static const char *const pool_columns[] = {
    "filesystem",
    "pool",
    "osts",
    "known",
    "nearly_full",
    "slow",
    "mean_bytes_per_s",
    "+capacity_bytes_per_s",
    "utilization",
    "+fullest",
    "metadata_ops_per_s",
    "metadata_load",
    NULL,
};

static const char *const band_columns[] = {
    "target", "+filesystem", "from_bytes_per_s", "to_bytes_per_s", "share", NULL,
};

/* The table has zero for a figure that no source gives. */
static void list_figure(struct listing *listing, double figure)
{
    listing_real(listing, figure > 0 ? figure : NAN);
}

static void list_word(struct listing *listing, const char *word)
{
    listing_text(listing, *word ? word : NULL);
}

static void list_ost(struct listing *listing, const struct load_ost *ost)
{
    double mean_bytes_per_s = ost->known ? ost->mean_bytes_per_s : NAN;

    listing_text(listing, ost->name);
    listing_text(listing, ost->filesystem);
    listing_text(listing, ost->known ? "known" : "unknown");
    listing_flag(listing, ost->known);
    listing_rate(listing, ost->known ? ost->read_bytes_per_s : NAN);
    listing_rate(listing, ost->known ? ost->write_bytes_per_s : NAN);
    listing_rate(listing, mean_bytes_per_s);
    listing_rate(listing, ost->capacity_bytes_per_s);
    listing_real(listing, mean_bytes_per_s / ost->capacity_bytes_per_s);
    listing_seconds(listing, ost->age_s);
    listing_text(listing, capacity_origin_name(ost->capacity_origin));
    list_word(listing, ost->pool);
    list_figure(listing, ost->condition.fullness);
    list_figure(listing, ost->condition.slowness);
    list_figure(listing, ost->condition.metadata_ops_per_s);
    list_figure(listing, ost->condition.metadata_load);
    list_word(listing, osts_troubles(&ost->condition).text);
    listing_rate(listing, ost->known ? ost->recent_bytes_per_s : NAN);
    listing_rate(listing, ost->known ? ost->sustained_bytes_per_s : NAN);
}

static void list_pool(struct listing *listing, const struct ost_group *group)
{
    listing_text(listing, group->osts->filesystem);
    list_word(listing, group->osts->pool);
    listing_count(listing, group->count);
    listing_count(listing, group->known);
    listing_count(listing, group->nearly_full);
    listing_count(listing, group->slow);
    listing_rate(listing, group->known ? group->mean_bytes_per_s : NAN);
    listing_rate(listing, group->known ? group->capacity_bytes_per_s : NAN);
    listing_real(listing,
                 group->known ? group->mean_bytes_per_s / group->capacity_bytes_per_s : NAN);
    list_figure(listing, group->fullest);
    list_figure(listing, group->osts->condition.metadata_ops_per_s);
    list_figure(listing, group->osts->condition.metadata_load);
}

static void list_bands(struct listing *listing, const struct load_ost *ost, int bands)
{
    double width_bytes_per_s = ost->capacity_bytes_per_s / bands;

    for (int band = 0; band < bands; band++) {
        listing_text(listing, ost->name);
        listing_text(listing, ost->filesystem);
        listing_rate(listing, band * width_bytes_per_s);
        listing_rate(listing, band + 1 < bands ? (band + 1) * width_bytes_per_s : NAN);
        listing_real(listing, ost->known ? ost->band_share[band] : NAN);
    }
}

static int list_view(const struct cli *cli, struct load_view *view, bool bands, bool pools,
                     struct error *err)
{
    struct listing *listing = listing_create(cli->format, bands   ? band_columns
                                                          : pools ? pool_columns
                                                                  : ost_columns);

    if (!bands)
        listing_heaviest_first(listing, "utilization");
    if (pools) {
        osts_sort_by_pool(view);
        for (struct ost_group group = {0}; osts_next_group(view, &group);)
            list_pool(listing, &group);
    }
    for (size_t i = 0; i < view->count && !pools; i++) {
        if (bands)
            list_bands(listing, &view->osts[i], view->bands);
        else
            list_ost(listing, &view->osts[i]);
    }
    return listing_finish(listing, err);
}

static int run(struct cli *cli)
{
    bool bands = false, pools = false, watch = false;
    const struct cli_option options[] = {
        {"bands", NULL, "list each OST's share of time in each band", .flag = &bands},
        {"pools", NULL, "list the sums for each file system and pool", .flag = &pools},
        {"watch", NULL, "draw a heat map every second, until interrupted", .flag = &watch},
        {0},
    };
    int status = cli_parse(cli, options);
    struct load_view *view;
    struct error err;

    if (status != CLI_PROCEED)
        return status;
    if (bands + pools + watch > 1 || (watch && cli->format != LISTING_TABLE))
        return cli_usage(cli,
                         "choose one of --bands, --pools and --watch; the last has no CSV or JSON");
    if (watch) {
        heatmap_watch(cli->config.state_dir);
        return EXIT_FAILURE;
    }
    if (!(view = loadtable_read(cli->config.state_dir, clock_steady_s(), &err)))
        return cli_fail(&err);
    if (view->stale)
        diag_warning("the load table is stale: iogated last wrote it %s ago",
                     units_duration(view->age_s).text);
    else if (view->count == 0)
        diag_warning("iogated has had no counters yet: see its log");
    status = list_view(cli, view, bands, pools, &err);
    load_view_destroy(view);
    return status < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

const struct command command_load = {
    .name = "load",
    .summary = "List the load of each OST now",
    .lists = true,
    .run = run,
};
