/* iogate prune: removes the old history, and keeps what was learned from it. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/apps/mine.h"
#include "cli/commands.h"
#include "cli/output/progress.h"
#include "common/clock.h"
#include "common/diag.h"
#include "common/state.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/prune.h"

#define SHORTEST_AGE_S 3600

static double stored_bytes(const char *state_dir)
{
    struct stat file, log;

    if (stat(state_path(state_dir, STATE_KNOWLEDGE).text, &file) < 0)
        return 0;
    if (stat(state_path(state_dir, STATE_KNOWLEDGE "-wal").text, &log) < 0)
        log.st_size = 0;
    return (double)file.st_size + (double)log.st_size;
}

/* Age counts from the end of the history, so a collector that has stopped costs none of it. A date
 * in the future cannot move that end past today. */
static int plan(struct kb *kb, double age_s, struct kb_pruning *pruning, struct error *err)
{
    struct mining mining;
    int64_t end_s;

    if (kb_history_end_s(kb, &end_s, err) < 0 || kb_mining(kb, &mining, err) < 0)
        return -1;
    pruning->before_s = (int64_t)fmax(0, fmin((double)end_s, clock_now_s()) - age_s);
    if (kb_prune_count(kb, pruning, err) < 0)
        return -1;
    if (pruning->jobs > 0 && mining.mined_s < (double)pruning->before_s)
        diag_warning("some of that history has never been mined, so nothing of it is kept");
    return 0;
}

static int prune(const struct config *config, double age_s, bool dry_run, struct error *err)
{
    struct progress progress = {0};
    struct kb_pruning pruning = {.report = progress_report, .context = &progress};
    double bytes = stored_bytes(config->state_dir);
    struct kb *kb =
        kb_open(config->state_dir, dry_run ? KB_READ : KB_WRITE, &config->settings->history, err);
    int rc = kb ? plan(kb, age_s, &pruning, err) : -1;

    if (rc == 0 && !dry_run)
        rc = kb_prune(kb, &pruning, err);
    kb_close(kb);
    progress_clear(&progress);
    if (rc < 0)
        return -1;
    if (pruning.before_s == 0) {
        puts("nothing is that old");
        return 0;
    }
    printf("%s %" PRId64 " job%s, %" PRId64 " decision%s and %s of stored traffic from before %s\n",
           dry_run ? "would remove" : "removed", pruning.jobs, text_plural(pruning.jobs),
           pruning.decisions, text_plural(pruning.decisions),
           units_bytes((double)pruning.traffic_bytes).text,
           units_time((double)pruning.before_s).text);
    if (!dry_run)
        printf("the knowledge base went from %s to %s\n", units_bytes(bytes).text,
               units_bytes(stored_bytes(config->state_dir)).text);
    return 0;
}

static int run(struct cli *cli)
{
    const char *age = NULL;
    bool dry_run = false;
    const struct cli_option options[] = {
        {"older-than", "AGE",
         "remove what lies this long before the end of the history, such as 180d", NULL, &age},
        {"dry-run", NULL, "only say what would be removed", &dry_run, NULL},
        {0},
    };
    struct error err;
    double age_s;
    int status = cli_parse(cli, options);
    int lock = -1;

    if (status != CLI_PROCEED)
        return status;
    if (!age || !units_parse_duration(age, &age_s) || age_s < SHORTEST_AGE_S)
        return cli_usage(cli, "prune needs --older-than with an age of 1h or more, such as 180d");
    if (access(state_path(cli->config.state_dir, STATE_KNOWLEDGE).text, F_OK) < 0) {
        error_format_errno(&err, "there is no history in %s", cli->config.state_dir);
        return cli_fail(&err);
    }
    if (!dry_run && (lock = mine_lock(cli->config.state_dir, &err)) < 0)
        return cli_fail(&err);
    status = prune(&cli->config, age_s, dry_run, &err) < 0 ? cli_fail(&err) : EXIT_SUCCESS;
    if (lock >= 0)
        close(lock);
    return status;
}

const struct command command_prune = {
    .name = "prune",
    .summary = "Remove old history, and keep what was learned from it",
    .run = run,
};
