/* Chooses the source of `iogate top`, names its jobs, and hides what PrivateData hides. */
#include "admin/top_query.h"

#include <errno.h>
#include <math.h>
#include <pwd.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "admin/iogated.h"
#include "common/clock.h"
#include "common/subprocess.h"
#include "common/text.h"
#include "common/units.h"
#include "loadtable/reader.h"

/* In a storm the controller may hang too, and the ids alone are better than a long wait. */
#define SLURM_TIMEOUT_S 5
#define QUEUE_EVERY_S 10
#define OLD_READING_S 60
#define SSTAT_EVERY_S 30
#define SSTAT_FIRST_INTERVAL_S 2

PRINTF_LIKE(2, 3) static void note(struct top_query *query, const char *format, ...)
{
    va_list args;

    if (query->note_count == TOP_MAX_NOTES)
        return;
    va_start(args, format);
    vsnprintf(query->notes[query->note_count++].text, sizeof query->notes->text, format, args);
    va_end(args);
}

static void refresh_queue(struct top_query *query)
{
    if (query->queue_s > 0 && clock_steady_s() - query->queue_s < QUEUE_EVERY_S)
        return;
    squeue_release(&query->queue);
    query->queue_failed =
        squeue_read_within(&query->queue, SLURM_TIMEOUT_S, NULL, &query->queue_error) < 0;
    if (query->queue_failed)
        squeue_release(&query->queue);
    query->queue_s = clock_steady_s();
}

/* Where Slurm is installed but does not answer, jobs are taken to be private. */
static bool slurm_hides_jobs(void)
{
    char *text = subprocess_output((const char *[]){"scontrol", "show", "config", NULL},
                                   SLURM_TIMEOUT_S, NULL);
    char *line = text ? strstr(text, "\nPrivateData") : NULL;
    bool hides = text || errno != ENOENT;

    if (line) {
        line[1 + strcspn(line + 1, "\n")] = '\0';
        hides = strcasestr(line, "jobs") != NULL;
    }
    free(text);
    return hides;
}

/* Root and the state folder's owner can read every name in it anyway. */
static bool hides_others(struct top_query *query)
{
    struct stat folder;

    if (!query->privacy_known)
        query->hides_others =
            geteuid() != 0 &&
            (stat(query->config->state_dir, &folder) < 0 || folder.st_uid != geteuid()) &&
            slurm_hides_jobs();
    query->privacy_known = true;
    return query->hides_others;
}

static struct kb *open_history(const struct config *config, struct error *err)
{
    return kb_open(config->state_dir, KB_READ, &config->settings->history, err);
}

static void name_jobs(struct top_query *query, struct top *top, bool is_history)
{
    const struct passwd *user;
    struct kb *kb;
    size_t unnamed;

    if (top->count == 0)
        return;
    top_name_processes(top);
    if (top_unnamed_jobs(top) > 0 || hides_others(query)) {
        refresh_queue(query);
        top_name_from_queue(top, &query->queue);
    }
    if (query->queue_failed && !is_history && (kb = open_history(query->config, NULL))) {
        top_name_from_history(top, kb, NULL);
        kb_close(kb);
    }
    if (hides_others(query)) {
        user = getpwuid(geteuid());
        top_hide_others(top, user ? user->pw_name : NULL);
        note(query, "PrivateData hides other users' jobs, or scontrol could not say that it does "
                    "not; root and the state folder's owner see all");
    }
    if ((unnamed = top_unnamed_jobs(top)) > 0)
        note(query, "%zu job%s without a user and name: %.300s", unnamed, text_plural(unnamed),
             is_history            ? "add sacct's log of that time with 'iogate import'"
             : query->queue_failed ? query->queue_error.text
                                   : "ended, of another cluster, or hidden from this user by "
                                     "PrivateData");
}

static void note_limits(struct top_query *query, const struct top *top)
{
    if (top->source == TOP_SSTAT)
        note(query, "no job_stats, so these figures are sstat's: " SSTAT_LIMITS);
    else if (top->source == TOP_RUN_TOTALS)
        note(query,
             "no job_stats of that time, so these are the means of whole ended runs, without "
             "metadata; sacct counts pipes, cached reads and local disks too");
    else if (!top->has_metadata)
        note(query, "metadata operations are unknown: collect mdt.*.job_stats too");
    else if (!top->has_bytes)
        note(query, "bytes on the OSTs are unknown: collect obdfilter.*.job_stats too");
}

int top_query_view(struct top_query *query, const struct load_view *view, struct top *top,
                   struct error *err)
{
    int found = top_from_view(top, view, query->filesystem, clock_now_s(), err);

    query->note_count = 0;
    if (found > 0 && clock_now_s() - top->to_s > OLD_READING_S)
        note(query, "the newest job_stats are %s old",
             units_duration(clock_now_s() - top->to_s).text);
    if (found > 0) {
        note_limits(query, top);
        name_jobs(query, top, false);
    }
    return found;
}

/* A first reading gives only the mean since each job's start, so it is repeated at once. */
static int ask_sstat(struct top_query *query, struct error *err)
{
    size_t most = ((size_t)query->config->settings->load.sstat_per_minute + 1) / 2;
    bool first = query->sstat_s == 0;

    if (!first && clock_steady_s() - query->sstat_s < SSTAT_EVERY_S)
        return 0;
    refresh_queue(query);
    if (query->queue_failed)
        return error_set(err, "%s", query->queue_error.text);
    query->sstat_s = clock_steady_s();
    if (sstat_choose(&query->sstat_jobs, &query->queue, most, clock_now_s(), err) < 0 ||
        sstat_read(&query->sstat_jobs, NULL, err) < 0)
        return -1;
    if (!first || query->sstat_jobs.count == 0)
        return 0;
    sleep(SSTAT_FIRST_INTERVAL_S);
    sstat_read(&query->sstat_jobs, NULL, NULL); /* if they have ended, the first reading stands */
    return 0;
}

static int query_sstat(struct top_query *query, struct top *top, struct error *err)
{
    size_t unread = 0;

    if (ask_sstat(query, err) < 0 ||
        top_from_sstat(top, &query->sstat_jobs, clock_now_s(), err) < 0)
        return -1;
    for (size_t i = 0; i < query->sstat_jobs.count; i++)
        unread += ((const struct sstat_job *)query->sstat_jobs.entries[i].object)->read_s == 0;
    note_limits(query, top);
    if (unread > 0)
        note(query,
             "%zu of %zu running jobs are left out: sstat is asked about the widest first, "
             "load.sstat_per_minute in all, and answers only root and a job's owner",
             unread, query->sstat_jobs.count);
    name_jobs(query, top, false);
    return 0;
}

int top_query_now(struct top_query *query, struct top *top, struct error *err)
{
    struct error lack, cause;
    struct load_view *view = loadtable_read(query->config->state_dir, clock_steady_s(), &lack);
    int found = view ? top_query_view(query, view, top, err) : 0;

    if (view && view->stale)
        error_format(&lack, "the load table is stale");
    else if (view && *view->extension_error)
        error_format(&lack, "%s", view->extension_error);
    else if (view)
        error_format(&lack, "iogated has no two fresh readings of job_stats%s%s",
                     query->filesystem ? " of " : "", query->filesystem ? query->filesystem : "");
    load_view_destroy(view);
    if (found != 0)
        return found < 0 ? -1 : 0;
    query->note_count = 0;
    top_release(top);
    if (query->filesystem)
        error_format(&cause, "sstat cannot tell file systems apart");
    else if (query->config->settings->load.sstat_per_minute == 0)
        error_format(&cause, "load.sstat_per_minute is 0");
    else if (query_sstat(query, top, &cause) == 0)
        return 0;
    return error_set(err, "%s, and %s; for a stored time, use --at", lack.text, cause.text);
}

/* iogated stores what it reads only at its next flush. */
static bool is_still_unstored(const struct top_query *query, double from_s, double to_s,
                              double last_s)
{
    return from_s >= last_s && to_s <= clock_now_s() &&
           clock_now_s() - last_s < 2 * query->config->settings->history.flush_interval_s;
}

static int query_history(struct top_query *query, struct kb *kb, double at_s, double window_s,
                         struct top *top, struct error *err)
{
    const char *filesystem = query->filesystem;
    double first_s, last_s, end_s = at_s;
    int stored = top_history_range(kb, filesystem, &first_s, &last_s, err), found = stored;

    if (isnan(at_s) || is_still_unstored(query, at_s - window_s, at_s, last_s))
        end_s = stored > 0 ? last_s : clock_now_s();
    if (found > 0)
        found = top_from_history(top, kb, filesystem, end_s - window_s, end_s, err);
    if (found == 0)
        found = top_from_runs(top, kb, filesystem, end_s - window_s, end_s, err);
    if (found == 0 && iogated_has_unstored(query->config, end_s - window_s, end_s, err))
        return -1;
    if (found == 0 && !stored)
        return error_set(
            err,
            "no job_stats%s%s are stored, nor the I/O of a run of that time: collect "
            "job_stats with iogated, or import them or sacct's TRESUsageInTot and TRESUsageOutTot",
            filesystem ? " of " : "", filesystem ? filesystem : "");
    if (found == 0)
        return error_set(err,
                         "job_stats were not read in the %s before %s; the stored ones lie "
                         "between %s and %s",
                         units_duration(window_s).text, units_time(end_s).text,
                         units_time(first_s).text, units_time(last_s).text);
    if (found > 0 && (end_s != at_s || top->to_s - top->from_s < 0.9 * window_s))
        note(query, "the history gives this for %s to %s", units_time(top->from_s).text,
             units_time(top->to_s).text);
    return found < 0 ? -1 : 0;
}

int top_query_at(struct top_query *query, double at_s, double window_s, struct top *top,
                 struct error *err)
{
    struct kb *kb = open_history(query->config, err);
    int status;

    query->note_count = 0;
    if (!kb)
        return -1;
    status = query_history(query, kb, at_s, window_s, top, err);
    kb_close(kb);
    if (status == 0) {
        note_limits(query, top);
        name_jobs(query, top, true);
    }
    return status;
}

void top_query_release(struct top_query *query)
{
    squeue_release(&query->queue);
    idmap_clear(&query->sstat_jobs);
}
