/* iogate stragglers: the OSTs that are slower than their peers. */
#include <stdlib.h>

#include "analysis/storage/stragglers.h"
#include "cli/commands.h"
#include "cli/range.h"
#include "common/clock.h"
#include "common/diag.h"

static const char *const columns[] = {
    "+filesystem",  "ost",       "target",        "source",
    "slowness",     "seconds",   "usual_seconds", "slow_observations",
    "observations", "last_slow", "current",       NULL};

static int list(enum listing_format format, const struct stragglers *found, struct error *err)
{
    struct listing *listing = listing_create(format, columns);

    listing_heaviest_first(listing, "slowness");
    for (size_t i = 0; i < found->count; i++) {
        const struct straggler *one = &found->items[i];

        listing_text(listing, one->target.filesystem);
        if (one->target.index < 0)
            listing_none(listing);
        else
            listing_integer(listing, one->target.index);
        listing_text(listing, one->target.name);
        listing_text(listing, straggler_source_names[one->source]);
        listing_real(listing, one->slowness);
        listing_real(listing, one->seconds);
        listing_real(listing, one->usual_seconds);
        listing_count(listing, one->slow_observations);
        listing_count(listing, one->observations);
        listing_time(listing, one->last_slow_s);
        listing_flag(listing, one->current);
    }
    if (found->observed == 0)
        diag_note("nothing tells the OSTs apart yet: run 'iogate probe', record service times, or "
                  "import Darshan logs");
    return listing_finish(listing, err);
}

static int run(struct cli *cli)
{
    const char *from = NULL, *to = NULL;
    bool publish = false;
    const struct cli_option options[] = {
        {"from", "TIME", "only the evidence since this date or epoch time", .value = &from},
        {"to", "TIME", "only that before it", .value = &to},
        {"publish", NULL,
         "tell the gate of the current ones, and of the capacities that probes measured",
         .flag = &publish},
        {0},
    };
    int status = cli_parse(cli, options);
    const struct settings *settings = cli->config.settings;
    struct stragglers found = {0};
    int64_t from_ms = 0, to_ms = 0;
    struct error err;
    struct kb *kb;

    if (status != CLI_PROCEED)
        return status;
    if (range_parse(from, to, &from_ms, &to_ms, &err) < 0)
        return cli_usage(cli, "%s", err.text);
    kb = kb_open(cli->config.state_dir, publish ? KB_WRITE : KB_READ, &settings->history, &err);
    status = EXIT_SUCCESS;
    if (!kb || (publish && stragglers_publish(kb, settings, clock_now_s(), &err) < 0) ||
        stragglers_find(&found, kb, settings, (double)from_ms / 1000, (double)to_ms / 1000,
                        clock_now_s(), &err) < 0 ||
        list(cli->format, &found, &err) < 0)
        status = cli_fail(&err);
    free(found.items);
    kb_close(kb);
    return status;
}

const struct command command_stragglers = {
    .name = "stragglers",
    .summary = "List the OSTs that are slower than their peers",
    .lists = true,
    .run = run,
};
