/* iogate mode: shows or sets whether the gate is off, advises or enforces. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "admin/control_edit.h"
#include "cli/commands.h"
#include "common/diag.h"

static void set_mode(struct control *control, const struct config *config, const void *mode)
{
    (void)config;
    control->mode = *(const int *)mode;
    control->new_bases_advised = false;
}

static int show_mode(const struct cli *cli)
{
    struct error err;
    struct control *control = control_read(cli->config.state_dir, &err);

    if (!control && errno != ENOENT)
        return cli_fail(&err);
    puts(gate_mode_names[control ? control->mode : MODE_ADVISE]);
    if (control && control->mode == MODE_ENFORCE && control->new_bases_advised)
        diag_note("forecasts give only advice since the upgrade: see 'iogate backtest', then run "
                  "'iogate mode enforce' again");
    free(control);
    return EXIT_SUCCESS;
}

static int run(struct cli *cli)
{
    int status = cli_parse(cli, NULL);

    if (status != CLI_PROCEED)
        return status;
    if (cli->operand_count == 0)
        return show_mode(cli);
    for (int mode = 0; gate_mode_names[mode]; mode++) {
        if (strcmp(cli->operands[0], gate_mode_names[mode]) == 0) {
            if (mode == MODE_ENFORCE && cli->config_is_bad) {
                diag_error("correct the configuration before you enforce it");
                return EXIT_FAILURE;
            }
            status = cli_edit_control(cli, set_mode, &mode);
            return status == EXIT_SUCCESS ? show_mode(cli) : status;
        }
    }
    return cli_usage(cli, "'%s' is not a mode: give off, advise or enforce", cli->operands[0]);
}

const struct command command_mode = {
    .name = "mode",
    .operands = "[off|advise|enforce]",
    .summary = "Show or set what the gate does",
    .max_operands = 1,
    .rescues = true,
    .run = run,
};
