/* iogate replay: what the gate would have done with the history, and whether its advice was right.
 */
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/gate/replay.h"
#include "cli/range.h"
#include "common/units.h"

struct arguments {
    const char *from, *to, *policy, *nodes, *seed, *capacity;
    bool decisions;
};

static int parse_policy(const char *name, int *policy, struct error *err)
{
    for (*policy = 0; cluster_policy_names[*policy]; ++*policy)
        if (strcmp(name, cluster_policy_names[*policy]) == 0)
            return 0;
    return error_set(err, "--policy takes none, busy, licences, aid or default, not '%s'", name);
}

static int parse(const struct arguments *given, struct replay_request *request, struct error *err)
{
    int64_t from_ms = 0, to_ms = 0;
    uint64_t nodes = 0;
    double *capacity = &request->options.capacity_bytes_per_s;

    if (given->decisions && (given->policy || given->nodes || given->seed || given->capacity ||
                             request->selection.requeue))
        return error_set(err, "--decisions simulates nothing, so it takes no --policy, --nodes, "
                              "--capacity, --requeue or --seed");
    if (range_parse(given->from, given->to, &from_ms, &to_ms, err) < 0)
        return -1;
    if (given->nodes && (!units_parse_count(given->nodes, &nodes) || !nodes || nodes > INT32_MAX))
        return error_set(err, "--nodes takes a count from 1, not '%s'", given->nodes);
    if (given->seed && !units_parse_count(given->seed, &request->options.seed))
        return error_set(err, "--seed takes a whole number, not '%s'", given->seed);
    if (given->capacity && (!units_parse_rate(given->capacity, capacity) || *capacity < 1e6))
        return error_set(err, "--capacity takes a rate from 1MB/s, not '%s'", given->capacity);
    request->selection.from_s = (double)from_ms / 1000;
    request->selection.to_s = (double)to_ms / 1000;
    request->selection.nodes = (uint32_t)nodes;
    request->options.policy = request->by_job ? CLUSTER_DEFAULT : REPLAY_ALL_POLICIES;
    return given->policy ? parse_policy(given->policy, &request->options.policy, err) : 0;
}

static int run(struct cli *cli)
{
    struct progress progress = {0};
    struct replay_request request = {.selection.progress = {progress_report, &progress},
                                     .options.seed = 1,
                                     .progress = &progress};
    struct arguments given = {0};
    const struct cli_option options[] = {
        {"decisions", NULL, "check the gate's recorded advice instead", .flag = &given.decisions},
        {"jobs", NULL, "list jobs: those that would have waited", .flag = &request.by_job},
        {"from", "TIME", "only jobs that start at or after this time", .value = &given.from},
        {"to", "TIME", "only jobs that start before it", .value = &given.to},
        {"policy", "NAME", "only busy, licences, aid or default", .value = &given.policy},
        {"nodes", "N", "the cluster's size (default: the peak in use)", .value = &given.nodes},
        {"capacity", "RATE", "of the whole file system (default: as configured or learned)",
         .value = &given.capacity},
        {"requeue", NULL, "jobs arrive when they became eligible, not when they started",
         .flag = &request.selection.requeue},
        {"seed", "N", "of the jitter, and of which OSTs a job gets (1)", .value = &given.seed},
        {0},
    };
    int status = cli_parse(cli, options);
    struct error err;
    struct kb *kb;

    if (status != CLI_PROCEED)
        return status;
    if (parse(&given, &request, &err) < 0)
        return cli_usage(cli, "%s", err.text);
    if (!(kb = kb_open(cli->config.state_dir, KB_READ, &cli->config.settings->history, &err)))
        return cli_fail(&err);
    status = (given.decisions ? replay_decisions : replay_policies)(cli, kb, &request, &err);
    kb_close(kb);
    return status < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

const struct command command_replay = {
    .name = "replay",
    .summary = "Estimate what each policy would have done with the history",
    .lists = true,
    .run = run,
};
