/* Runs sacct for one window of time. */
#include "readers/slurm/sacct_run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "common/subprocess.h"
#include "readers/io/table.h"
#include "readers/slurm/squeue.h"

#define TIMEOUT_S 1800
#define DELIMITER_OPTION "--delimiter="
#define COLUMNS                                                                             \
    "--format=Cluster,JobID,JobIDRaw,User,Account,Partition,QOS,Reservation,NNodes,Submit," \
    "Eligible,Start,End,TimelimitRaw,State,TRESUsageInTot,TRESUsageOutTot,JobName"
#define ENDED_STATES "--state=CD,F,CA,TO,OOM,NF,PR,RQ,DL"

/* sacct escapes nothing, so with a delimiter that users could know, one job's name could pose as a
 * record or fail every import. These are control bytes, and only the first is 0x1f. */
static int choose_delimiter(char *delimiter, struct error *err)
{
    if (getrandom(delimiter, TABLE_DELIMITER_MAX, 0) != TABLE_DELIMITER_MAX)
        return error_errno(err, "cannot get random bytes");
    delimiter[0] = 0x1f;
    for (int i = 1; i < TABLE_DELIMITER_MAX; i++)
        delimiter[i] = (char)(0x0e + (delimiter[i] & 0x0f));
    return 0;
}

int sacct_run(const struct sacct_query *query, const struct record_sink *sink,
              struct reader_report *report, struct error *err)
{
    char option[sizeof DELIMITER_OPTION + TABLE_DELIMITER_MAX] = DELIMITER_OPTION;
    char *delimiter = option + strlen(DELIMITER_OPTION);
    char from[48];
    char to[48];
    const char *columns = COLUMNS;
    const char *const argv[] = {"sacct",
                                "--allusers",
                                "--duplicates",
                                "--parsable2",
                                "--noconvert",
                                option,
                                from,
                                to,
                                columns,
                                query->only_ended ? ENDED_STATES : NULL,
                                NULL};
    char *text;
    int status;

    snprintf(from, sizeof from, "--starttime=uts%lld", (long long)query->from_s);
    snprintf(to, sizeof to, "--endtime=uts%lld", (long long)query->to_s);
    if (choose_delimiter(delimiter, err) < 0)
        return -1;
    if (squeue_prepare(err) < 0)
        return -1;
    text = subprocess_collect(&(struct subprocess){argv, NULL, TIMEOUT_S, query->stop_fd}, err);
    if (!text)
        return -1;
    /* Even a day without jobs has a header. */
    status =
        *text
            ? reader_read_memory(text, strlen(text), "sacct's output",
                                 &(struct reader_options){.delimiter = delimiter, .verbatim = true},
                                 sink, report, err)
            : error_set(err, "sacct printed nothing");
    free(text);
    return status;
}
