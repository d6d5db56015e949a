/* `iogate why` through squeue. */
#include "cli/gate/why_user.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/subprocess.h"
#include "common/text.h"

#define SQUEUE_TIMEOUT_S 60
#define OUR_MARK "IOGate"
#define LOWERED_MARK OUR_MARK ": priority lowered"

/* No field that its user can set is asked for, so a job's name cannot pose as the answer. */
#define FORMAT "--Format=JobID:0\x1f,State:0\x1f,Reason:0\x1f,system_comment:0"

struct answer {
    const char *id, *state, *reason, *comment;
};

bool why_sees_state(const char *state_dir)
{
    struct stat folder;

    return stat(state_dir, &folder) == 0 &&
           (geteuid() == 0 || geteuid() == folder.st_uid || getegid() == folder.st_gid ||
            group_member(folder.st_gid));
}

static bool is_ours(const char *text)
{
    return strncmp(text, OUR_MARK, strlen(OUR_MARK)) == 0;
}

/* The priority factor leaves the reason to Slurm. */
static bool waits(const struct answer *answer)
{
    return is_ours(answer->reason) ||
           (strcmp(answer->state, "PENDING") == 0 &&
            strncmp(answer->comment, LOWERED_MARK, strlen(LOWERED_MARK)) == 0);
}

static int interest(const struct answer *answer)
{
    return 4 * waits(answer) + 2 * (strcmp(answer->state, "PENDING") == 0) +
           is_ours(answer->comment);
}

/* An array or a heterogeneous job has several lines; the one that waits tells most. */
static bool pick_answer(char *lines, struct answer *best)
{
    *best = (struct answer){0};
    while (lines) {
        char *line = strsep(&lines, "\n");
        struct answer answer;

        answer.id = strsep(&line, "\x1f");
        answer.state = strsep(&line, "\x1f");
        answer.reason = strsep(&line, "\x1f");
        answer.comment = line;
        if (answer.comment && (!best->id || interest(&answer) > interest(best)))
            *best = answer;
    }
    return best->id != NULL;
}

static void print_answer(const struct answer *answer)
{
    char comment[4096];
    char *rest = text_escape(comment, sizeof comment, answer->comment);

    printf("Job:      %s, %s\n", TEXT_ESCAPED(answer->id), TEXT_ESCAPED(answer->state));
    printf("Reason:   %s\n", TEXT_ESCAPED(answer->reason));
    if (!is_ours(comment)) {
        puts("iogate:   has not delayed this job");
        return;
    }
    rest += strcspn(rest, " ");
    for (const char *label = "iogate:"; rest; label = "") {
        const char *part = strsep(&rest, ";");

        if (!strchr(part, '@')) /* that part is a time in seconds, for the controller */
            printf("%-9s%s\n", label, part);
    }
}

static int list_answer(enum listing_format format, const struct answer *answer, struct error *err)
{
    static const char *const columns[] = {"id", "state", "decision", "reason", NULL};
    struct listing *listing = listing_create(format, columns);

    listing_text(listing, answer->id);
    listing_text(listing, answer->state);
    listing_text(listing, waits(answer) ? "delay" : "run");
    listing_text(listing, is_ours(answer->comment) ? answer->comment : NULL);
    return listing_finish(listing, err);
}

int why_ask_slurm(const struct cli *cli, const char *text, const struct jobid *job)
{
    char jobs[32];
    const char *const argv[] = {"squeue", "--noheader", "--states=all", jobs, FORMAT, NULL};
    struct answer answer;
    struct error err;
    char *lines;
    int status = 0;

    snprintf(jobs, sizeof jobs, "--jobs=%" PRIu32, job->id);
    if (job->range_count == 1 && job->tasks[0].first == job->tasks[0].last)
        text_append(jobs, sizeof jobs, "_%" PRIu32, job->tasks[0].first);
    if (!(lines = subprocess_output(argv, SQUEUE_TIMEOUT_S, &err)))
        status = error_prefix(&err, "cannot ask Slurm about job %s", text);
    else if (!pick_answer(lines, &answer))
        status = error_set(&err, "Slurm shows you no job %s", text);
    else if (cli->format == LISTING_TABLE)
        print_answer(&answer);
    else
        status = list_answer(cli->format, &answer, &err);
    free(lines);
    return status < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}
