/* Reads the stored Darshan logs. */
#include "knowledgebase/darshan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "knowledgebase/db/views.h"
#include "knowledgebase/newest.h"
#include "knowledgebase/traffic.h"

#define LAST_EPOCH_S 253402300799.0

static double number(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN
                                                           : sqlite3_column_double(row, column);
}

static int read_summary(struct kb *kb, int64_t log, struct darshan_summary *summary,
                        struct error *err)
{
    double *const figures[] = {&summary->start_s,
                               &summary->end_s,
                               &summary->processes,
                               &summary->files,
                               &summary->read_bytes,
                               &summary->write_bytes,
                               &summary->io_s,
                               &summary->slowest_s,
                               &summary->small,
                               &summary->nonconsecutive,
                               &summary->collective,
                               &summary->ost_count,
                               &summary->processes_per_ost,
                               &summary->metadata};
    sqlite3_stmt *row =
        db_query(kb, err,
                 "SELECT job, program, start, end, processes, files, read_bytes, write_bytes, io_s,"
                 " slowest_s, small, nonconsecutive, collective, ost_count, processes_per_ost,"
                 " metadata FROM darshan_jobs WHERE log = ?",
                 "i", log);
    int found = db_row(kb, row, err);

    if (found <= 0)
        return found;
    summary->log = log;
    TEXT_COPY(summary->job, db_text(row, 0));
    TEXT_COPY(summary->program, db_text(row, 1));
    for (size_t i = 0; i < ARRAY_LENGTH(figures); i++)
        *figures[i] = number(row, (int)i + 2);
    sqlite3_reset(row);
    return 0;
}

int kb_darshan_logs(struct kb *kb, const char *job, double from_s, double to_s,
                    struct darshan_summary **logs, size_t *count, struct error *err)
{
    size_t capacity = 0;
    sqlite3_stmt *row;
    int status;

    *logs = NULL;
    *count = 0;
    if (views_install(kb, err) < 0)
        return -1;
    row = db_query_once(kb, err,
                        job ? "SELECT id FROM darshan_log WHERE job_id = ? AND start_s BETWEEN ? "
                              "AND ? ORDER BY start_s, id"
                            : "SELECT id FROM darshan_log WHERE ? ISNULL AND start_s BETWEEN ? AND "
                              "? ORDER BY start_s, id",
                        "sdd", job, from_s, to_s);
    while ((status = db_row(kb, row, err)) > 0) {
        status = ARRAY_RESERVE(*logs, capacity, *count + 1) < 0
                     ? error_no_memory(err)
                     : read_summary(kb, sqlite3_column_int64(row, 0), &(*logs)[(*count)++], err);
        if (status < 0)
            break;
    }
    sqlite3_finalize(row);
    return status;
}

int kb_darshan_last_s(struct kb *kb, double *last_s, struct error *err)
{
    int64_t end_ms;
    int status = newest_ms(kb, "SELECT " NEWEST_LOG, NULL, &end_ms, err);

    *last_s = (double)end_ms / 1000;
    return status;
}

static struct darshan_file_row file_of(sqlite3_stmt *row)
{
    return (struct darshan_file_row){
        .path = db_text(row, 0),
        .mount = db_text(row, 1),
        .osts = views_bitmap(sqlite3_column_value(row, 2)),
        .processes = number(row, 3),
        .read_bytes = number(row, 4),
        .write_bytes = number(row, 5),
        .busy_s = number(row, 6),
        .start_s = number(row, 7),
        .end_s = number(row, 8),
        .exclusive_s = number(row, 9),
        .small = number(row, 10),
        .nonconsecutive = number(row, 11),
    };
}

int kb_darshan_files(struct kb *kb, int64_t log, kb_darshan_file_fn *visit, void *arg,
                     struct error *err)
{
    sqlite3_stmt *row;
    int status;

    if (views_install(kb, err) < 0)
        return -1;
    row = db_query_once(
        kb, err,
        "SELECT path, mount, osts, processes, read_bytes, write_bytes, read_s + write_s,"
        " start, end, exclusive_s, small, nonconsecutive FROM darshan_files WHERE log = ?"
        " ORDER BY exclusive_s DESC, start, path",
        "i", log);
    while ((status = db_row(kb, row, err)) > 0) {
        struct darshan_file_row file = file_of(row);

        if ((status = visit(arg, &file, err)) < 0)
            break;
    }
    sqlite3_finalize(row);
    return status;
}

int kb_darshan_filesystem(struct kb *kb, const struct settings *settings, const char *mount,
                          char name[FILESYSTEM_NAME_SIZE], struct error *err)
{
    const char *slash = strrchr(mount, '/');
    bool mounts_are_configured = false;
    sqlite3_stmt *row;
    int found;

    for (size_t i = 0; i < settings->filesystem_count; i++) {
        mounts_are_configured |= *settings->filesystems[i].mount != '\0';
        if (strcmp(settings->filesystems[i].mount, mount) == 0) {
            text_copy(name, FILESYSTEM_NAME_SIZE, settings->filesystems[i].name);
            return 0;
        }
    }
    text_copy(name, FILESYSTEM_NAME_SIZE, slash ? slash + 1 : mount);
    if (mounts_are_configured)
        return 0;
    row = db_query(kb, err, "SELECT min(filesystem), count(DISTINCT filesystem) FROM target", "");
    if ((found = db_row(kb, row, err)) > 0 && sqlite3_column_int(row, 1) == 1)
        text_copy(name, FILESYSTEM_NAME_SIZE, db_text(row, 0));
    sqlite3_reset(row);
    return found < 0 ? -1 : 0;
}

struct summing {
    const struct bitmap *osts;
    struct kb_traffic_filter filter;
    struct ost_traffic sum;
};

static int add_interval(void *arg, const struct traffic_interval *interval, struct error *err)
{
    struct summing *summing = arg;
    double inside_ms = fmin(interval->end_ms, summing->filter.to_ms) -
                       fmax(interval->start_ms, summing->filter.from_ms);
    double share = inside_ms / (double)(interval->end_ms - interval->start_ms);
    struct target_name target;

    (void)err;
    if (summing->osts &&
        !(target_parse(&target, interval->target) && bitmap_has(*summing->osts, target.index)))
        return 0;
    summing->sum.read_bytes += share * (double)interval->read_bytes;
    summing->sum.write_bytes += share * (double)interval->write_bytes;
    summing->sum.known_s += inside_ms / 1000;
    return 0;
}

/* From 1, since a filter's 0 is an open end. */
static int64_t milliseconds(double time_s)
{
    return llround(fmax(0.001, fmin(time_s, LAST_EPOCH_S)) * 1000);
}

int kb_ost_traffic(struct kb *kb, const char *filesystem, const struct bitmap *osts, double from_s,
                   double to_s, struct ost_traffic *sum, struct error *err)
{
    struct summing summing = {osts, .filter = {.filesystem = filesystem,
                                               .from_ms = milliseconds(from_s),
                                               .to_ms = milliseconds(to_s)}};
    int status =
        to_s > from_s ? kb_traffic_each(kb, &summing.filter, add_interval, &summing, err) : 0;

    *sum = summing.sum;
    return status;
}
