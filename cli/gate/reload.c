/* iogate reload: checks the configuration and hands it to the controller and iogated. */
#include <stdio.h>
#include <stdlib.h>

#include "admin/control_edit.h"
#include "cli/commands.h"
#include "common/diag.h"
#include "common/text.h"

static void take_settings(struct control *control, const struct config *config, const void *arg)
{
    (void)arg;
    control->settings = *config->settings;
    control->reloads++;
    if (control->calibration.bands > 0 &&
        control->calibration.bands != control->settings.load.bands)
        diag_warning("the calibration is for %d bands, so it is not used; run 'iogate calibrate'",
                     control->calibration.bands);
}

static int run(struct cli *cli)
{
    bool check = false;
    const struct cli_option options[] = {
        {"check", NULL, "only check the configuration", .flag = &check},
        {0},
    };
    int status = cli_parse(cli, options);
    struct error err;

    if (status != CLI_PROCEED)
        return status;
    if (cli->config.path) {
        free(cli->config.settings);
        if (!(cli->config.settings = config_read(cli->config.path, true, &err)))
            return cli_fail(&err);
    }
    status = check ? EXIT_SUCCESS : cli_edit_control(cli, take_settings, NULL);
    if (status == EXIT_SUCCESS)
        printf("%s %s\n", check ? "checked" : "loaded",
               cli->config.path ? TEXT_ESCAPED(cli->config.path)
                                : "the defaults (no configuration file)");
    return status;
}

const struct command command_reload = {
    .name = "reload",
    .summary = "Check the configuration and put it into effect",
    .run = run,
};
