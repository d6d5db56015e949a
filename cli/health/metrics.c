/* iogate metrics: the state of every part, for Prometheus. */
#include <stdlib.h>

#include "admin/metrics.h"
#include "cli/commands.h"

static int run(struct cli *cli)
{
    const char *path = NULL;
    const struct cli_option options[] = {
        {"output", "FILE", "replace this file, for node_exporter's textfile collector",
         .value = &path},
        {0},
    };
    int status = cli_parse(cli, options);
    struct error err;

    if (status != CLI_PROCEED)
        return status;
    if (path)
        return metrics_write_file(path, &cli->config, &err) < 0 ? cli_fail(&err) : EXIT_SUCCESS;
    metrics_print(stdout, &cli->config);
    return EXIT_SUCCESS;
}

const struct command command_metrics = {
    .name = "metrics",
    .summary = "Print metrics for Prometheus",
    .rescues = true,
    .run = run,
};
