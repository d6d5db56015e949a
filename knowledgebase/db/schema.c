/* The migrations. A released one never changes: append another. */
#include "knowledgebase/db/schema.h"

#include <stdio.h>

#define APPLICATION_ID 0x494f4754 /* "IOGT" */

const char *const schema_migrations[] = {
    "CREATE TABLE job (\n"
    "  start_s INTEGER NOT NULL, id TEXT NOT NULL, cluster TEXT NOT NULL, label TEXT NOT NULL,\n"
    "  user TEXT NOT NULL, name TEXT NOT NULL, account TEXT NOT NULL, partition TEXT NOT NULL,\n"
    "  qos TEXT NOT NULL, reservation TEXT NOT NULL, state TEXT NOT NULL,\n"
    "  nodes INTEGER NOT NULL, submit_s INTEGER NOT NULL, eligible_s INTEGER NOT NULL,\n"
    "  end_s INTEGER NOT NULL, limit_s INTEGER NOT NULL,\n"
    "  PRIMARY KEY (start_s, id, cluster)) WITHOUT ROWID;\n"

    "CREATE TABLE target (\n"
    "  id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, filesystem TEXT NOT NULL,\n"
    "  first_ms INTEGER, last_ms INTEGER);\n"
    "CREATE TABLE block (\n"
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, hour INTEGER NOT NULL, target INTEGER NOT NULL,\n"
    "  batch INTEGER NOT NULL, first_ms INTEGER NOT NULL, last_ms INTEGER NOT NULL,\n"
    "  data BLOB NOT NULL);\n"
    "CREATE INDEX block_place ON block (hour, target, batch);\n"
    "CREATE TABLE staged_batch (\n"
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, after_block INTEGER NOT NULL,\n"
    "  abandoned INTEGER NOT NULL DEFAULT 0);\n"
    "CREATE TABLE loose_hour (hour INTEGER PRIMARY KEY, batch INTEGER NOT NULL);\n"

    "CREATE TABLE sheet (\n"
    "  kind INTEGER NOT NULL, target TEXT NOT NULL, slot INTEGER NOT NULL,\n"
    "  first_ms INTEGER NOT NULL, last_ms INTEGER NOT NULL, whole INTEGER NOT NULL,\n"
    "  data BLOB NOT NULL, UNIQUE (kind, target, slot));\n"
    "CREATE TABLE pool_member (\n"
    "  filesystem TEXT NOT NULL, pool TEXT NOT NULL, target TEXT NOT NULL,\n"
    "  PRIMARY KEY (filesystem, pool, target)) WITHOUT ROWID;\n"
    "CREATE TABLE boot (\n"
    "  target TEXT NOT NULL, boot_ms INTEGER NOT NULL, first_ms INTEGER NOT NULL,\n"
    "  last_ms INTEGER NOT NULL, written_ms INTEGER NOT NULL,\n"
    "  PRIMARY KEY (target, boot_ms)) WITHOUT ROWID;\n"

    "CREATE TABLE application (\n"
    "  user TEXT NOT NULL, name TEXT NOT NULL, nodes INTEGER NOT NULL, status TEXT NOT NULL,\n"
    "  line TEXT NOT NULL, evidence TEXT NOT NULL, PRIMARY KEY (user, name, nodes));\n"
    "CREATE TABLE measurement (\n"
    "  from_s INTEGER NOT NULL, job_id INTEGER NOT NULL, stamp INTEGER NOT NULL,\n"
    "  line TEXT NOT NULL, UNIQUE (from_s, job_id));\n"
    "CREATE TABLE override (\n"
    "  id INTEGER PRIMARY KEY, pinned INTEGER NOT NULL, set_s REAL NOT NULL, line TEXT NOT NULL);\n"

    "CREATE TABLE digest (\n"
    "  filesystem TEXT NOT NULL, slice INTEGER NOT NULL, stamp INTEGER NOT NULL,\n"
    "  data BLOB NOT NULL, UNIQUE (filesystem, slice));\n"

    "CREATE TABLE darshan_log (\n"
    "  id INTEGER PRIMARY KEY, job_id TEXT NOT NULL, start_s INTEGER NOT NULL,\n"
    "  end_s INTEGER NOT NULL, uid INTEGER NOT NULL, processes INTEGER NOT NULL,\n"
    "  program TEXT NOT NULL, command TEXT NOT NULL, slowest_s REAL NOT NULL);\n"
    "CREATE INDEX darshan_log_job ON darshan_log (job_id);\n"
    "CREATE TABLE darshan_file (\n"
    "  log INTEGER NOT NULL, path TEXT NOT NULL, mount TEXT NOT NULL, processes INTEGER,\n"
    "  read_bytes INTEGER, reads INTEGER, read_s REAL, read_start_s REAL, read_end_s REAL,\n"
    "  write_bytes INTEGER, writes INTEGER, write_s REAL, write_start_s REAL, write_end_s REAL,\n"
    "  metadata_s REAL, exclusive_s REAL, posix_requests INTEGER, small_requests INTEGER,\n"
    "  consecutive_requests INTEGER, sequential_requests INTEGER, mpiio_requests INTEGER,\n"
    "  collective_requests INTEGER, stripe_bytes INTEGER, osts BLOB);\n"
    "CREATE INDEX darshan_file_log ON darshan_file (log);\n"

    "CREATE TABLE probe (\n"
    "  time_us INTEGER NOT NULL, target TEXT NOT NULL, task INTEGER NOT NULL,\n"
    "  read INTEGER NOT NULL, bytes INTEGER NOT NULL, concurrency INTEGER NOT NULL,\n"
    "  shared INTEGER NOT NULL, seconds REAL NOT NULL,\n"
    "  PRIMARY KEY (time_us, target, task)) WITHOUT ROWID;\n"

    "CREATE TABLE decision (\n"
    "  id INTEGER PRIMARY KEY, time_s REAL NOT NULL, job_id INTEGER NOT NULL,\n"
    "  group_id INTEGER NOT NULL, line TEXT NOT NULL);\n"
    "CREATE INDEX decision_time ON decision (time_s);\n"
    "CREATE INDEX decision_job ON decision (job_id);\n"
    "CREATE INDEX decision_group ON decision (group_id);\n"

    "CREATE TABLE tag (\n"
    "  job_id TEXT NOT NULL, time_s INTEGER NOT NULL, cluster TEXT NOT NULL, label TEXT NOT NULL,\n"
    "  app TEXT NOT NULL, pattern TEXT NOT NULL,\n"
    "  PRIMARY KEY (job_id, time_s, cluster)) WITHOUT ROWID;\n"
    "CREATE INDEX tag_label ON tag (label);\n"

    "CREATE TABLE finding (\n"
    "  target TEXT NOT NULL, kind TEXT NOT NULL, filesystem TEXT NOT NULL, value REAL NOT NULL,\n"
    "  time_s REAL NOT NULL, PRIMARY KEY (target, kind)) WITHOUT ROWID;\n"

    "CREATE TABLE event (time_s INTEGER PRIMARY KEY, text TEXT NOT NULL);\n"

    "CREATE TABLE property (name TEXT PRIMARY KEY, value) WITHOUT ROWID;\n",

    /* Chunks are found by their time, so that ten minutes of a large target can be several. */
    "CREATE INDEX sheet_time ON sheet (kind, target, first_ms);\n",

    /* Each run's bytes by sacct, and what has been worked out from each hour of counters. */
    "CREATE TABLE job_usage (\n"
    "  start_s INTEGER NOT NULL, id TEXT NOT NULL, cluster TEXT NOT NULL,\n"
    "  read_bytes INTEGER NOT NULL, write_bytes INTEGER NOT NULL,\n"
    "  PRIMARY KEY (start_s, id, cluster)) WITHOUT ROWID;\n"
    "CREATE TABLE hour_cache (\n"
    "  kind INTEGER NOT NULL, hour INTEGER NOT NULL, fingerprint INTEGER NOT NULL,\n"
    "  data BLOB NOT NULL, UNIQUE (kind, hour));\n",
    NULL,
};

int schema_latest(const char *const *migrations)
{
    int count = 0;

    while (migrations[count])
        count++;
    return count;
}

int schema_version(struct kb *kb, const char *const *migrations, struct error *err)
{
    sqlite3_stmt *row = db_query(kb, err,
                                 "SELECT application_id, user_version,"
                                 " (SELECT count(*) FROM sqlite_master)"
                                 " FROM pragma_application_id, pragma_user_version",
                                 "");

    if (db_row(kb, row, err) <= 0)
        return -1;

    int application = sqlite3_column_int(row, 0);
    int version = sqlite3_column_int(row, 1);
    bool empty = application == 0 && version == 0 && sqlite3_column_int(row, 2) == 0;

    sqlite3_reset(row);
    if (!empty && (application != APPLICATION_ID || version < 1))
        return error_set(err, "%s is not an iogate knowledge base; move it away", kb->path.text);
    if (version > schema_latest(migrations))
        return error_set(err, "%s has schema version %d, and this iogate knows only %d; upgrade it",
                         kb->path.text, version, schema_latest(migrations));
    return version;
}

/* Looks again under the lock, since another program may have migrated meanwhile. */
static int apply_next(struct kb *kb, const char *const *migrations, struct error *err)
{
    int version = schema_version(kb, migrations, err);
    char stamp[96];

    if (version < 0 || !migrations[version])
        return version;
    snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
             APPLICATION_ID, version + 1);
    if (db_script(kb, migrations[version], err) < 0 || db_script(kb, stamp, err) < 0)
        return error_prefix(err, "cannot migrate to schema version %d", version + 1);
    return 0;
}

int schema_migrate(struct kb *kb, const char *const *migrations, struct error *err)
{
    int version;

    while ((version = schema_version(kb, migrations, err)) >= 0 && migrations[version]) {
        if (db_begin(kb, err) < 0 || db_end(kb, apply_next(kb, migrations, err), err) < 0)
            return -1;
    }
    return version < 0 ? -1 : 0;
}
