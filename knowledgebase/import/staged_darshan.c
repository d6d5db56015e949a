/* Stores Darshan logs. */
#include "knowledgebase/import/staged_darshan.h"

#include <stdlib.h>
#include <string.h>

#include "common/hash.h"
#include "common/text.h"
#include "knowledgebase/critical_path.h"

int staged_darshan_reset(struct kb *kb, struct error *err)
{
    return db_script(
        kb,
        "CREATE TEMP TABLE IF NOT EXISTS staged_log AS SELECT * FROM darshan_log WHERE false;"
        "CREATE INDEX IF NOT EXISTS temp.staged_log_id ON staged_log (id);"
        "CREATE TEMP TABLE IF NOT EXISTS staged_file AS SELECT * FROM darshan_file WHERE false;"
        "DELETE FROM staged_log; DELETE FROM staged_file",
        err);
}

/* The same log always gets the same id, so importing it again changes nothing. It is kept to 53
 * bits, which any reader of JSON holds exactly. */
static int64_t id_of(const struct darshan_log *log)
{
    return (int64_t)(hash_bytes(hash_text(log->digest, log->job_id), &log->start_s,
                                sizeof log->start_s) >>
                     11);
}

static int add_file(struct kb *kb, int64_t log, const struct darshan_file *file, double exclusive_s,
                    struct error *err)
{
    const struct darshan_flow *read = &file->read, *write = &file->write;

    return db_run(kb, err,
                  "INSERT INTO staged_file VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
                  "?, ?, ?, ?, ?, ?, ?, ?)",
                  "iss"
                  "d"
                  "ddddd"
                  "ddddd"
                  "dd"
                  "dddddd"
                  "db",
                  log, file->path, file->mount, file->processes, read->bytes, read->requests,
                  read->seconds, read->start_s, read->end_s, write->bytes, write->requests,
                  write->seconds, write->start_s, write->end_s, file->metadata_s, exclusive_s,
                  file->posix_requests, file->small_requests, file->consecutive_requests,
                  file->sequential_requests, file->mpiio_requests, file->collective_requests,
                  file->stripe_bytes, file->osts.bits, file->osts.size);
}

static int add_log(struct kb *kb, const struct darshan_log *log, struct error *err)
{
    char path[sizeof log->command];
    const char *slash;

    text_copy(path, strcspn(log->command, " ") + 1, log->command);
    slash = strrchr(path, '/');
    return db_run(kb, err, "INSERT INTO staged_log VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", "isiiiissd",
                  id_of(log), log->job_id, (int64_t)log->start_s, (int64_t)log->end_s,
                  (int64_t)log->uid, (int64_t)log->processes, slash ? slash + 1 : path,
                  log->command, log->slowest_s);
}

int staged_darshan_add(struct kb *kb, const struct darshan_log *log, struct error *err)
{
    int64_t id = id_of(log), seen;
    int status = db_integer(kb, db_query(kb, err, "SELECT 1 FROM staged_log WHERE id = ?", "i", id),
                            &seen, err);
    double *exclusive_s;

    if (status != 0)
        return status < 0 ? -1 : 0;
    if (!(exclusive_s = critical_path_exclusive_s(log)))
        return error_no_memory(err);
    status = add_log(kb, log, err);
    for (size_t i = 0; status == 0 && i < log->file_count; i++)
        status = add_file(kb, id, log->files[i], exclusive_s[i], err);
    free(exclusive_s);
    return status;
}

int staged_darshan_publish(struct kb *kb, size_t *added, struct error *err)
{
    if (db_script(kb,
                  "INSERT INTO darshan_file SELECT * FROM staged_file WHERE log NOT IN (SELECT id "
                  "FROM darshan_log);"
                  "INSERT OR IGNORE INTO darshan_log SELECT * FROM staged_log",
                  err) < 0)
        return -1;
    *added += (size_t)sqlite3_changes(kb->db);
    return 0;
}
