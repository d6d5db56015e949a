/* iogate load: the load table, as the gate sees it. */
#include <math.h>
#include <stdlib.h>

#include "cli/commands.h"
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
    "mean_bytes_per_s",
    "capacity_bytes_per_s",
    "utilization",
    "age_s",
    NULL,
};

static const char *const band_columns[] = {
    "target", "+filesystem", "from_bytes_per_s", "to_bytes_per_s", "share", NULL,
};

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

static int run(struct cli *cli)
{
    bool bands = false;
    const struct cli_option options[] = {
        {"bands", NULL, "list each OST's share of time in each band", .flag = &bands},
        {0},
    };
    int status = cli_parse(cli, options);
    struct listing *listing;
    struct load_view *view;
    struct error err;

    if (status != CLI_PROCEED)
        return status;
    if (!(view = loadtable_read(cli->config.state_dir, clock_steady_s(), &err)))
        return cli_fail(&err);
    if (view->stale)
        diag_warning("the load table is stale: iogated last wrote it %s ago",
                     units_duration(view->age_s).text);
    else if (view->count == 0)
        diag_warning("iogated has had no counters yet: see its log");
    listing = listing_create(cli->format, bands ? band_columns : ost_columns);
    for (size_t i = 0; i < view->count; i++) {
        if (bands)
            list_bands(listing, &view->osts[i], view->bands);
        else
            list_ost(listing, &view->osts[i]);
    }
    load_view_destroy(view);
    return listing_finish(listing, &err) < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

const struct command command_load = {
    .name = "load",
    .summary = "List the load of each OST now",
    .lists = true,
    .run = run,
};
