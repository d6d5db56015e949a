/* iogate status: one check for each part, and what to do about those that fail. */
#include <math.h>

#include "analysis/storage/regime.h"
#include "cli/commands.h"
#include "cli/health/health.h"
#include "common/units.h"
#include "knowledgebase/events.h"

static void check_calibration(struct health *health)
{
    const struct config *config = health->config;
    double by_runs_s, by_probes_s;
    struct error err;

    if (!health->control || health->control->calibration.bands == 0)
        return;

    double made_s = health->control->calibration.made_s;
    struct kb *kb = kb_open(config->state_dir, KB_READ, &config->settings->history, &err);
    health_begin(health, "calibration", NULL);
    if (!kb || kb_regime(kb, &by_runs_s, &err) < 0 || regime_of_probes(kb, &by_probes_s, &err) < 0)
        health_row(health, HEALTH_WARNING, "cannot tell whether it is current: %s", err.text);
    else if (fmax(by_runs_s, by_probes_s) + REGIME_MIN_S > made_s)
        health_row(health, HEALTH_WARNING,
                   "out of date: the storage changed at %s; run 'iogate calibrate'",
                   units_time(fmax(by_runs_s, by_probes_s)).text);
    else
        health_row(health, HEALTH_OK, "made at %s; no change of the storage is known since",
                   units_time(made_s).text);
    kb_close(kb);
}

static int run(struct cli *cli)
{
    bool strict = false;
    const struct cli_option options[] = {
        {"strict", NULL, "exit with 1 if there is a problem", .flag = &strict},
        {0},
    };
    int status = cli_parse(cli, options);
    struct health health;

    if (status != CLI_PROCEED)
        return status;
    health_start(&health, cli);
    health_check_knowledge(&health);
    health_check_snapshot(&health);
    health_check_mode(&health);
    health_check_configuration(&health);
    check_calibration(&health);
    health_check_load_table(&health);
    health_check_gate(&health);
    return health_finish(&health, strict);
}

const struct command command_status = {
    .name = "status",
    .summary = "Check each part, and say what to do about any problem",
    .lists = true,
    .rescues = true,
    .run = run,
};
