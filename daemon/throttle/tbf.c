/* lctl on a server. Its messages tell what happened, since its exit status may be lost on the way.
 */
#include "daemon/throttle/tbf.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/subprocess.h"

#define TIMEOUT_S 20

/* Both output streams, to free. */
static char *run(const struct tbf_server *server, const char *line, struct error *err)
{
    const char *const argv[] = {
        "/bin/sh", "-c", "/bin/sh -c \"$0\" sh \"$@\" 2>&1; true", server->command, server->name,
        line,      NULL};
    char *output = subprocess_collect(
        &(struct subprocess){argv, "throttle.command", TIMEOUT_S, server->stop_fd}, err);

    if (output && *output && output[strlen(output) - 1] == '\n')
        output[strlen(output) - 1] = '\0';
    return output;
}

static bool lctl_failed_with(const char *output, const char *cause)
{
    return strstr(output, "set_param") && strstr(output, cause);
}

/* lctl echoes what it has set. */
static int check_echo(const char *output, struct error *err)
{
    return strstr(output, "nrs_tbf_rule=reg ") && !strstr(output, "error: ")
               ? 0
               : error_set(err, "lctl printed: %.400s", *output ? output : "nothing");
}

int tbf_probe(const struct tbf_server *server, struct error *err)
{
    char *output = run(server, tbf_read_command(server->service).text, err);
    int result = output ? tbf_check_server(server->service, output, err) : -1;

    free(output);
    return result;
}

int tbf_start(const struct tbf_server *server, const struct tbf_rule *rule, struct error *err)
{
    char *output = run(server, tbf_start_command(rule).text, err);
    int result = -1;

    if (output && lctl_failed_with(output, "File exists"))
        result = 0;
    else if (output && check_echo(output, err) == 0)
        result = 1;
    else if (output) /* CPU partitions are set in turn, so some may have the rule */
        tbf_stop(server, rule->name, NULL);
    free(output);
    return result;
}

int tbf_stop(const struct tbf_server *server, const char *name, struct error *err)
{
    char *output = run(server, tbf_stop_command(server->service, name).text, err);
    int result = output ? 0 : -1;

    /* A server forgets its rules when TBF is turned off, and when the service stops. */
    if (output && !lctl_failed_with(output, "No such device") &&
        !lctl_failed_with(output, "No such file"))
        result = check_echo(output, err);
    free(output);
    return result;
}
