/* iogate held: the jobs that the gate delays now. */
#include <errno.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/gate/decisions.h"
#include "common/clock.h"
#include "common/diag.h"
#include "common/units.h"
#include "statefiles/delayed.h"

static void note_circumstances(const struct delayed_list *list)
{
    if (!delayed_is_current(list, clock_now_s()))
        diag_warning("this list is from %s: the controller is down, or no longer loads the gate",
                     units_time(list->written_s).text);
    else if (list->mode != MODE_ENFORCE)
        diag_note("the mode is %s, so no job is delayed", gate_mode_names[list->mode]);
    else if (*list->failing_open)
        diag_warning("the gate is failing open: %s", list->failing_open);
}

static int run(struct cli *cli)
{
    bool each_job = false;
    const struct cli_option options[] = {
        {"jobs", NULL, "a row for each job of a campaign, with the decision about its first",
         .flag = &each_job},
        {0},
    };
    int status = cli_parse(cli, options);
    struct delayed_list list;
    struct error err;

    if (status != CLI_PROCEED)
        return status;
    if (delayed_read(cli->config.state_dir, &list, &err) == 0)
        note_circumstances(&list);
    else if (errno == ENOENT)
        diag_note("no controller has run the gate on %s", cli->config.state_dir);
    else
        return cli_fail(&err);
    status = each_job && delayed_expand(&list) < 0
                 ? error_no_memory(&err)
                 : decisions_list(cli->format, list.jobs, list.count, &err);
    delayed_release(&list);
    return status < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

const struct command command_held = {
    .name = "delayed",
    .alias = "held",
    .summary = "List the jobs that the gate delays now",
    .lists = true,
    .rescues = true,
    .run = run,
};
