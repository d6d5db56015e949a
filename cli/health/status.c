/* iogate status and iogate doctor: one check a row, with what to do about those that fail. */
#include <stdlib.h>

#include "admin/doctor.h"
#include "cli/commands.h"

static void list_result(void *listing, const struct health_result *result)
{
    listing_text(listing, result->item);
    listing_text(listing, result->state);
    listing_text(listing, result->detail);
    listing_text(listing, result->path);
}

static struct health start_checks(const struct cli *cli)
{
    static const char *const columns[] = {"item", "state", "detail", "+path", NULL};

    return (struct health){
        .report = list_result,
        .arg = listing_create(cli->format, columns),
        .config = &cli->config,
        .config_error = cli->config_is_bad ? cli->config_error.text : NULL,
    };
}

static int finish_checks(struct health *health, bool strict)
{
    struct error err;

    health_release(health);
    if (listing_finish(health->arg, &err) < 0)
        return cli_fail(&err);
    return strict && health->problems > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run_status(struct cli *cli)
{
    bool strict = false;
    const struct cli_option options[] = {
        {"strict", NULL, "exit with 1 if there is a problem", .flag = &strict},
        {0},
    };
    int status = cli_parse(cli, options);

    if (status != CLI_PROCEED)
        return status;

    struct health health = start_checks(cli);
    health_check_all(&health);
    return finish_checks(&health, strict);
}

static int run_doctor(struct cli *cli)
{
    const char *conf_path = NULL, *slurmctld = NULL;
    const struct cli_option options[] = {
        {"slurm-conf", "FILE", "the slurm.conf to check", .value = &conf_path},
        {"slurmctld", "PROGRAM", "the controller that will be started", .value = &slurmctld},
        {0},
    };
    int status = cli_parse(cli, options);

    if (status != CLI_PROCEED)
        return status;

    struct health health = start_checks(cli);
    doctor_check_all(&health, conf_path, slurmctld);
    return finish_checks(&health, true);
}

const struct command command_status = {
    .name = "status",
    .summary = "Check each part, and say what to do about any problem",
    .lists = true,
    .rescues = true,
    .run = run_status,
};

const struct command command_doctor = {
    .name = "doctor",
    .summary = "Say what to fix before slurmctld is restarted",
    .lists = true,
    .rescues = true,
    .run = run_doctor,
};
