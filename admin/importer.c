/* Stores what one reader gives, and tells what that was. */
#include "admin/importer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "common/diag.h"
#include "common/hash.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/bookmark.h"
#include "readers/slurm/sacct_run.h"

#define REPLACE "'iogate import --replace'"
#define DAY_S INT64_C(86400)
#define FIRST_IMPORT_S (30 * DAY_S)

/* A file, or the history of a service. */
struct origin {
    const char *name;
    int (*read)(const struct origin *origin, const struct record_sink *sink,
                struct reader_report *report, struct error *err);
    bool replaces;
    const char *path;
    const struct reader_options *options;
    struct prometheus *prometheus;
    char bookmark[32];
    int64_t overlap_s; /* is read again, for records that came late */
    int64_t from_s;
    int64_t to_s;
    size_t records; /* so far */
};

static void print_count(size_t count, const char *what, size_t added)
{
    if (count > 0)
        printf(", %zu %s%s (%zu new)", count, what, text_plural(count), added);
}

static void print_corrections(const char *name, const struct kb_import_counts *counts)
{
    const char *side = counts->shift_s > 0 ? "later" : "earlier";
    struct units_text shift = units_duration((double)llabs(counts->shift_s));

    if (counts->shifted_jobs > 0)
        diag_note("%s: replaced %zu run%s stored %s %s, as from another time zone; run 'iogate "
                  "mine' again",
                  name, counts->shifted_jobs, text_plural(counts->shifted_jobs), shift.text, side);
    if (counts->doubtful_jobs > 0)
        diag_warning("%s: has %zu job%s stored %s %s too, with the same id and length; unless that "
                     "is a requeue, " REPLACE " removes the stored run",
                     name, counts->doubtful_jobs, text_plural(counts->doubtful_jobs), shift.text,
                     side);
    if (counts->completed_samples > 0)
        diag_note("%s: corrected %zu sample%s that had been stored cut short", name,
                  counts->completed_samples, text_plural(counts->completed_samples));
    if (counts->replaced_samples > 0)
        diag_note("%s: replaced %zu stored sample%s", name, counts->replaced_samples,
                  text_plural(counts->replaced_samples));
}

static void print_warnings(const char *name, const struct reader_report *report,
                           const struct kb_import_counts *counts)
{
    if (*report->warning)
        diag_warning("%s: %s", name, report->warning);
    if (report->censuses > 0 && report->job_samples == 0)
        diag_warning("%s: job_stats name no job; if the OSTs are in use, jobid_var may be "
                     "disabled on the clients",
                     name);
    if (counts->conflicting_samples > 0)
        diag_warning("%s: kept the stored counters at %zu instant%s where this file has others; "
                     "check its time zone. If the file is right, " REPLACE " corrects the history",
                     name, counts->conflicting_samples, text_plural(counts->conflicting_samples));
    if (counts->conflicting_jobs > 0)
        diag_warning("%s: kept %zu stored run%s that this file gives another name, user or node "
                     "count. If the file is right, " REPLACE " corrects the history",
                     name, counts->conflicting_jobs, text_plural(counts->conflicting_jobs));
    if (counts->misfit_samples > 0)
        diag_warning("%s: %zu samples contradict the stored ones around them; check the time zone, "
                     "then give the right file to " REPLACE,
                     name, counts->misfit_samples);
    if (counts->future_records > 0)
        diag_warning("%s: has %zu record%s from the future; check the clock and the time zone. "
                     "'iogate prune --from now' removes all such",
                     name, counts->future_records, text_plural(counts->future_records));
}

static size_t count_records(const struct reader_report *report)
{
    return report->jobs + report->samples + report->job_samples + report->stats;
}

static void print_summary(const char *name, const struct reader_report *report,
                          const struct kb_import_counts *counts)
{
    printf("%s: %s", TEXT_ESCAPED(name), report->format);
    print_count(report->jobs, "job", counts->new_jobs);
    print_count(report->samples, "sample", counts->new_samples);
    print_count(report->job_samples, "job sample", counts->new_job_samples);
    print_count(report->stats, "other fact", counts->new_stats);
    if (count_records(report) == 0)
        printf(", no data");
    if (*report->skipped)
        printf("; skipped %s", report->skipped);
    putchar('\n');
    fflush(stdout);
    print_corrections(name, counts);
    print_warnings(name, report, counts);
}

static int import_once(struct kb *kb, struct origin *origin, const char *title, struct error *err)
{
    struct kb_import *import = kb_import_begin(kb, err);
    struct reader_report report = {0};
    struct kb_import_counts counts;
    struct record_sink sink;
    int status;

    if (!import)
        return error_prefix(err, "%s", title);
    if (origin->replaces)
        kb_import_replace(import);
    sink = kb_import_sink(import);
    status = origin->read(origin, &sink, &report, err);
    if (status == 0 && kb_import_commit(import, &counts, err) < 0)
        status = error_prefix(err, "%s", title);
    kb_import_destroy(import);
    origin->records += count_records(&report);
    if (status == 0)
        print_summary(title, &report, &counts);
    return status;
}

static int read_file(const struct origin *origin, const struct record_sink *sink,
                     struct reader_report *report, struct error *err)
{
    return reader_read_file(origin->path, origin->options, sink, report, err);
}

int importer_file(struct kb *kb, bool replaces, const char *path,
                  const struct reader_options *options, struct error *err)
{
    struct origin origin = {
        .read = read_file, .replaces = replaces, .path = path, .options = options};

    return import_once(kb, &origin, strcmp(path, "-") == 0 ? "standard input" : path, err);
}

static int import_day(struct kb *kb, struct origin *origin, int64_t *through_s, struct error *err)
{
    char title[96];

    snprintf(title, sizeof title, "%s to %s", units_time((double)origin->from_s).text,
             units_time((double)origin->to_s).text);
    if (import_once(kb, origin, title, err) < 0)
        return error_prefix(err, "stopped at %s", units_time((double)origin->from_s).text);
    /* The bookmark never goes back, and never passes over time that was not read. */
    if (*through_s && (origin->from_s > *through_s || origin->to_s < *through_s))
        return 0;
    *through_s = origin->to_s;
    return kb_set_bookmark(kb, origin->bookmark, *through_s, err);
}

static int import_days(struct kb *kb, struct origin *origin, double since_s, struct error *err)
{
    int64_t now_s = (int64_t)clock_now_s() + 1;
    int64_t through_s;

    if (kb_bookmark(kb, origin->bookmark, &through_s, err) < 0)
        return -1;
    if (through_s > now_s) /* the clock was wrong */
        through_s = now_s;
    if (since_s > 0)
        origin->from_s = now_s - (int64_t)since_s;
    else
        origin->from_s = through_s ? through_s - origin->overlap_s : now_s - FIRST_IMPORT_S;
    for (; origin->from_s < now_s; origin->from_s = origin->to_s) {
        origin->to_s = origin->from_s + DAY_S < now_s ? origin->from_s + DAY_S : now_s;
        if (import_day(kb, origin, &through_s, err) < 0)
            return -1;
    }
    if (origin->records == 0)
        diag_warning("%s has no data of that time", origin->name);
    return 0;
}

static int read_sacct(const struct origin *origin, const struct record_sink *sink,
                      struct reader_report *report, struct error *err)
{
    return sacct_run(&(struct sacct_query){origin->from_s, .to_s = origin->to_s}, sink, report,
                     err);
}

int importer_sacct(struct kb *kb, bool replaces, double since_s, struct error *err)
{
    struct origin origin = {"sacct", read_sacct, replaces, .bookmark = "sacct", .overlap_s = DAY_S};

    return import_days(kb, &origin, since_s, err);
}

static int read_prometheus(const struct origin *origin, const struct record_sink *sink,
                           struct reader_report *report, struct error *err)
{
    return prometheus_read_history(origin->prometheus, origin->from_s * 1000, origin->to_s * 1000,
                                   sink, report, err);
}

int importer_prometheus(struct kb *kb, bool replaces, const struct prometheus_options *options,
                        double since_s, struct error *err)
{
    struct origin origin = {"Prometheus", read_prometheus, replaces, .overlap_s = 600};
    uint64_t hash = hash_text(HASH_START, options->url); /* which may hold a password */
    int status;

    snprintf(origin.bookmark, sizeof origin.bookmark, "prometheus %016llx",
             (unsigned long long)hash_text(hash, options->selector ? options->selector : ""));
    origin.prometheus = prometheus_create(options, err);
    status = origin.prometheus ? import_days(kb, &origin, since_s, err) : -1;
    prometheus_destroy(origin.prometheus);
    return status;
}
