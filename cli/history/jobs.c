/* iogate jobs: lists the stored runs. */
#include <math.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "common/array.h"
#include "knowledgebase/job_io.h"

static const char *const columns[] = {
    "id",         "user",       "name",         "nodes",         "start",
    "end",        "state",      "+label",       "+cluster",      "+account",
    "+partition", "+qos",       "+reservation", "+submit",       "+eligible",
    "+limit_s",   "read_bytes", "write_bytes",  "+metadata_ops", "+io_source",
    NULL,
};

static double known(int64_t seconds)
{
    return seconds ? (double)seconds : NAN;
}

static int list_job(void *arg, const struct job_record *job, const struct job_io *io,
                    struct error *err)
{
    const char *details[] = {job->label,     job->cluster, job->account,
                             job->partition, job->qos,     job->reservation};
    struct listing *listing = arg;

    (void)err;
    listing_text(listing, job->id);
    listing_text(listing, job->user);
    listing_text(listing, job->name);
    listing_integer(listing, job->nodes);
    listing_time(listing, known(job->start_s));
    listing_time(listing, known(job->end_s));
    listing_text(listing, job->state);
    for (size_t i = 0; i < ARRAY_LENGTH(details); i++)
        listing_text(listing, *details[i] ? details[i] : NULL);
    listing_time(listing, known(job->submit_s));
    listing_time(listing, known(job->eligible_s));
    listing_seconds(listing, known(job->limit_s));
    listing_bytes(listing, io->read_bytes);
    listing_bytes(listing, io->write_bytes);
    if (isnan(io->metadata_ops))
        listing_text(listing, NULL);
    else
        listing_count(listing, (uint64_t)io->metadata_ops);
    listing_text(listing, io_source_names[io->source]);
    return 0;
}

static int run(struct cli *cli)
{
    struct kb_job_filter filter = {0};
    const struct cli_option options[] = {
        {"all", NULL, "also those that were still running", .flag = &filter.with_running},
        {"user", "USER", "only this user's", .value = &filter.user},
        {"id", "JOB", "only this job, such as 123 or 123_4", .value = &filter.id},
        {0},
    };
    int status = cli_parse(cli, options);
    struct listing *listing;
    struct error err;
    struct kb *kb;

    if (status != CLI_PROCEED)
        return status;
    kb = kb_open(cli->config.state_dir, KB_READ, &cli->config.settings->history, &err);
    if (!kb)
        return cli_fail(&err);
    listing = listing_create(cli->format, columns);
    listing_heaviest_sum_first(listing, "read_bytes", "write_bytes");
    listing_dispensable(listing, "end");
    status = kb_job_io_each(kb, &filter, false, list_job, listing, &err);
    kb_close(kb);
    if (status < 0)
        listing_abandon(listing);
    else
        status = listing_finish(listing, &err);
    return status < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

const struct command command_jobs = {
    .name = "jobs",
    .operands = "",
    .summary = "List the finished runs",
    .lists = true,
    .run = run,
};
