/* iogate diagnose: why a job's I/O was slow, and what to change. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/storage/diagnosis.h"
#include "analysis/storage/neighbours.h"
#include "cli/commands.h"
#include "common/array.h"
#include "common/diag.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/jobs.h"

#define CLOCK_SLACK_S 60

/* The job's latest run, where the job log has it. */
struct subject {
    char id[32];
    char description[1024];
    double from_s, to_s;
};

struct inquiry {
    const struct cli *cli;
    struct kb *kb;
    struct subject subject;
    struct darshan_summary *logs;
    size_t count;
    struct listing *listing;
    const struct darshan_summary *log; /* of the files being listed */
};

static int take_job(void *arg, const struct job_record *job, struct error *err)
{
    struct subject *subject = arg;

    (void)err;
    TEXT_COPY(subject->id, job->id);
    snprintf(subject->description, sizeof subject->description, ", %.256s%s%.64s on %u node%s",
             job->name, *job->user ? " of " : "", job->user, job->nodes, text_plural(job->nodes));
    subject->from_s = (double)job->start_s - CLOCK_SLACK_S;
    subject->to_s = job->end_s ? (double)job->end_s + CLOCK_SLACK_S : INFINITY;
    return 0;
}

static int find_logs(struct inquiry *inquiry, struct error *err)
{
    const char *asked = inquiry->cli->operands[0];
    struct subject *subject = &inquiry->subject;

    *subject = (struct subject){.to_s = INFINITY};
    TEXT_COPY(subject->id, asked);
    if (kb_jobs_each(inquiry->kb, &(struct kb_job_filter){.id = asked, .with_running = true},
                     take_job, subject, err) < 0 ||
        kb_darshan_logs(inquiry->kb, subject->id, subject->from_s, subject->to_s, &inquiry->logs,
                        &inquiry->count, err) < 0)
        return -1;
    if (inquiry->count > 0)
        return 0;
    *subject->description = '\0';
    if (kb_darshan_logs(inquiry->kb, subject->id, 0, INFINITY, &inquiry->logs, &inquiry->count,
                        err) < 0)
        return -1;
    if (inquiry->count == 0)
        return error_set(err, "there is no Darshan log of job %s: give it to 'iogate import'",
                         asked);
    diag_warning("no log lies within the run of job %s: these may be of an earlier run or job, or "
                 "the job log was imported in the wrong time zone",
                 asked);
    return 0;
}

static void print_share(const char *label, double share)
{
    if (!isnan(share))
        printf("%.0f%% %s, ", 100 * share, label);
}

static void print_figures(const struct inquiry *inquiry, const struct darshan_summary *log,
                          const struct diagnosis *diagnosis)
{
    double bytes = log->read_bytes + log->write_bytes;

    printf("Job:        %s%s\n", TEXT_ESCAPED(log->job),
           TEXT_ESCAPED(inquiry->subject.description));
    printf("Program:    %s, %.0f processes, from %s for %s\n", TEXT_ESCAPED(log->program),
           log->processes, units_time(log->start_s).text,
           units_duration(log->end_s - log->start_s).text);
    printf("Moved:      %s read and %s written, in %.0f file%s\n",
           units_bytes(log->read_bytes).text, units_bytes(log->write_bytes).text, log->files,
           text_plural((size_t)log->files));
    printf("I/O time:   %s on the critical path, in %zu file%s: %s\n",
           units_duration(log->io_s).text, diagnosis->critical_files,
           text_plural(diagnosis->critical_files), units_rate(bytes / log->io_s).text);
    printf("            %s for the slowest process: %s\n", units_duration(log->slowest_s).text,
           units_rate(bytes / log->slowest_s).text);
    printf("Factors:    ");
    print_share("small requests", log->small);
    print_share("not consecutive", log->nonconsecutive);
    printf("%s, %.0f OSTs", log->collective ? "collective" : "not collective", log->ost_count);
    if (!isnan(log->processes_per_ost))
        printf(", %.1f processes for each OST of a file", log->processes_per_ost);
    putchar('\n');
}

static int print_diagnosis(const struct inquiry *inquiry, const struct darshan_summary *log,
                           const struct diagnosis *diagnosis, struct error *err)
{
    static const char *const verdicts[] = {
        [DIAGNOSIS_NOT_SLOW] = "its I/O was not slow",
        [DIAGNOSIS_OWN_PATTERN] = "slow by its own pattern",
        [DIAGNOSIS_NEIGHBOURS] = "slowed by its neighbours",
        [DIAGNOSIS_BOTH] = "slow by its own pattern, and slowed by its neighbours",
        [DIAGNOSIS_SLOW_OST] = "held up by a slow OST",
        [DIAGNOSIS_UNEXPLAINED] = "below its OSTs' capacity, for no cause that the logs show",
    };
    struct neighbours neighbours = {0};

    if ((diagnosis->verdict == DIAGNOSIS_NEIGHBOURS || diagnosis->verdict == DIAGNOSIS_BOTH) &&
        neighbours_find(&neighbours, inquiry->kb, inquiry->cli->config.state_dir, log->job,
                        diagnosis->filesystem, log->start_s, log->end_s, err) < 0)
        return -1;
    print_figures(inquiry, log, diagnosis);
    printf("Verdict:    %s\n", verdicts[diagnosis->verdict]);
    for (size_t i = 0; i < diagnosis->finding_count; i++) {
        printf("  Finding:  %s\n", TEXT_ESCAPED(diagnosis->findings[i].fact));
        if (*diagnosis->findings[i].remedy)
            printf("  Change:   %s\n", diagnosis->findings[i].remedy);
    }
    for (const struct concurrent_job *other = neighbours.heaviest;
         other < neighbours.heaviest + neighbours.count; other++)
        printf("  Beside:   job %s, %s of %s, about %s by its pattern\n",
               TEXT_ESCAPED(other->label), TEXT_ESCAPED(other->pattern.key.name),
               TEXT_ESCAPED(other->pattern.key.user), units_bytes(other->bytes).text);
    return 0;
}

static const char *const log_columns[] = {"id",
                                          "program",
                                          "start",
                                          "processes",
                                          "filesystem",
                                          "read_bytes",
                                          "write_bytes",
                                          "io_s",
                                          "bytes_per_s",
                                          "slowest_s",
                                          "slowest_bytes_per_s",
                                          "critical_files",
                                          "small",
                                          "nonconsecutive",
                                          "collective",
                                          "ost_count",
                                          "processes_per_ost",
                                          "efficiency",
                                          "own_share",
                                          "neighbour_load",
                                          "slow_ost",
                                          "verdict",
                                          "findings",
                                          "changes",
                                          "ost_capacity_bytes_per_s",
                                          NULL};

static void list_diagnosis(struct listing *listing, const struct darshan_summary *log,
                           const struct diagnosis *diagnosis)
{
    const double reals[] = {log->processes_per_ost, diagnosis->efficiency, diagnosis->own_share,
                            diagnosis->neighbour_load,
                            diagnosis->slow_ost < 0 ? (double)NAN : diagnosis->slow_ost};
    char facts[sizeof diagnosis->findings] = "", remedies[sizeof diagnosis->findings] = "";

    for (const struct diagnosis_finding *one = diagnosis->findings;
         one < diagnosis->findings + diagnosis->finding_count; one++) {
        text_append(facts, sizeof facts, "%s%s", *facts ? "\n" : "", one->fact);
        text_append(remedies, sizeof remedies, "%s%s", *remedies && *one->remedy ? "\n" : "",
                    one->remedy);
    }
    listing_text(listing, log->job);
    listing_text(listing, log->program);
    listing_time(listing, log->start_s);
    listing_count(listing, (uint64_t)log->processes);
    listing_text(listing, *diagnosis->filesystem ? diagnosis->filesystem : NULL);
    listing_bytes(listing, log->read_bytes);
    listing_bytes(listing, log->write_bytes);
    listing_seconds(listing, log->io_s);
    listing_rate(listing, (log->read_bytes + log->write_bytes) / log->io_s);
    listing_seconds(listing, log->slowest_s);
    listing_rate(listing, (log->read_bytes + log->write_bytes) / log->slowest_s);
    listing_count(listing, diagnosis->critical_files);
    listing_real(listing, log->small);
    listing_real(listing, log->nonconsecutive);
    listing_flag(listing, log->collective != 0);
    listing_count(listing, (uint64_t)log->ost_count);
    for (size_t i = 0; i < ARRAY_LENGTH(reals); i++)
        listing_real(listing, reals[i]);
    listing_text(listing, diagnosis_verdict_names[diagnosis->verdict]);
    listing_text(listing, facts);
    listing_text(listing, remedies);
    listing_rate(listing, diagnosis->ost_capacity_bytes_per_s);
}

static int diagnose(struct inquiry *inquiry, const struct darshan_summary *log, struct error *err)
{
    struct diagnosis diagnosis;

    if (diagnosis_make(&diagnosis, inquiry->kb, inquiry->cli->config.settings, log, err) < 0)
        return -1;
    if (inquiry->cli->format != LISTING_TABLE) {
        list_diagnosis(inquiry->listing, log, &diagnosis);
        return 0;
    }
    if (log != inquiry->logs)
        putchar('\n');
    return print_diagnosis(inquiry, log, &diagnosis, err);
}

static const char *const file_columns[] = {
    "program", "exclusive_s",    "read_bytes", "write_bytes", "processes", "ost_count",
    "small",   "nonconsecutive", "+start",     "+end",        "path",      NULL};

static int list_file(void *arg, const struct darshan_file_row *file, struct error *err)
{
    struct inquiry *inquiry = arg;
    struct listing *listing = inquiry->listing;

    (void)err;
    if (file->exclusive_s <= 0)
        return 0;
    listing_text(listing, inquiry->log->program);
    listing_seconds(listing, file->exclusive_s);
    listing_bytes(listing, file->read_bytes);
    listing_bytes(listing, file->write_bytes);
    listing_count(listing, (uint64_t)file->processes);
    listing_count(listing, bitmap_count(file->osts));
    listing_real(listing, file->small);
    listing_real(listing, file->nonconsecutive);
    listing_time(listing, file->start_s);
    listing_time(listing, file->end_s);
    listing_text(listing, file->path);
    return 0;
}

static int report(struct inquiry *inquiry, bool files, struct error *err)
{
    bool lists = files || inquiry->cli->format != LISTING_TABLE;
    int status = 0;

    if (lists)
        inquiry->listing = listing_create(inquiry->cli->format, files ? file_columns : log_columns);
    for (size_t i = 0; status == 0 && i < inquiry->count; i++) {
        inquiry->log = &inquiry->logs[i];
        status = files ? kb_darshan_files(inquiry->kb, inquiry->log->log, list_file, inquiry, err)
                       : diagnose(inquiry, inquiry->log, err);
    }
    if (status == 0 && lists)
        return listing_finish(inquiry->listing, err);
    listing_abandon(inquiry->listing);
    return status;
}

static int run(struct cli *cli)
{
    bool files = false;
    const struct cli_option options[] = {
        {"files", NULL, "list the critical files and their exclusive time", .flag = &files},
        {0},
    };
    int status = cli_parse(cli, options);
    struct inquiry inquiry = {.cli = cli};
    struct error err;

    if (status != CLI_PROCEED)
        return status;
    inquiry.kb = kb_open(cli->config.state_dir, KB_READ, &cli->config.settings->history, &err);
    status = inquiry.kb && find_logs(&inquiry, &err) == 0 ? report(&inquiry, files, &err) : -1;
    free(inquiry.logs);
    kb_close(inquiry.kb);
    return status < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

const struct command command_diagnose = {
    .name = "diagnose",
    .operands = "JOB",
    .summary = "Say from its Darshan log why a job's I/O was slow",
    .min_operands = 1,
    .max_operands = 1,
    .lists = true,
    .run = run,
};
