/* Opening and closing the knowledge base. */
#include "knowledgebase/kb.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/text.h"
#include "knowledgebase/db/schema.h"

static int attach(struct kb *kb, const char *path, int flags, const char *vfs, struct error *err)
{
    /* A relative path must not be taken for a URI. */
    char *name = sqlite3_mprintf("%s%s", *kb->state_dir && *path != '/' ? "./" : "", path);

    if (!name)
        return error_no_memory(err);

    int code = sqlite3_open_v2(name, &kb->db, flags | SQLITE_OPEN_NOMUTEX, vfs);

    sqlite3_free(name);
    if (code != SQLITE_OK)
        return db_fail(kb, err);
    sqlite3_busy_handler(kb->db, db_wait, kb);
    return 0;
}

static void detach(struct kb *kb)
{
    for (size_t i = 0; i < DB_CACHED_STATEMENTS; i++) {
        sqlite3_finalize(kb->cache[i].statement);
        kb->cache[i].statement = NULL;
    }
    sqlite3_close(kb->db);
    kb->db = NULL;
}

static int open_in_memory(struct kb *kb, struct error *err)
{
    detach(kb);
    kb->state_dir[0] = '\0';
    if (attach(kb, ":memory:", SQLITE_OPEN_READWRITE, NULL, err) < 0)
        return -1;
    return schema_migrate(kb, kb->migrations, err);
}

/* Of two programs that switch a new file at once, SQLite fails one without its busy handler. */
static int use_write_ahead_log(struct kb *kb, struct error *err)
{
    int keep = 1;

    for (int attempts = 0; db_script(kb, "PRAGMA journal_mode = WAL", err) < 0; attempts++) {
        if (sqlite3_errcode(kb->db) != SQLITE_BUSY || !db_wait(kb, attempts))
            return -1;
    }
    /* Someone who may only read cannot create the log's files, so they stay, emptied. */
    sqlite3_file_control(kb->db, "main", SQLITE_FCNTL_PERSIST_WAL, &keep);
    return db_script(kb, "PRAGMA journal_size_limit = 16777216; PRAGMA synchronous = FULL", err);
}

static int open_to_write(struct kb *kb, struct error *err)
{
    if (state_create(kb->state_dir, err) < 0)
        return -1;

    /* Closing a descriptor of a file in use would drop this process's SQLite locks on it. */
    int fd = db_open_file(kb, STATE_KNOWLEDGE, true, err);

    if (fd >= 0)
        close(fd);
    else if (errno != EEXIST)
        return -1;
    if (access(kb->path.text, R_OK | W_OK) < 0)
        return error_errno(err, "cannot write %s", kb->path.text);
    if (attach(kb, kb->path.text, SQLITE_OPEN_READWRITE, NULL, err) < 0)
        return -1;

    int version = schema_version(kb, kb->migrations, err);

    /* Only a new file can be given the ability to shrink in place. */
    if (version < 0 || (version == 0 && db_script(kb, "PRAGMA auto_vacuum = INCREMENTAL", err) < 0))
        return -1;
    return use_write_ahead_log(kb, err) < 0 ? -1 : schema_migrate(kb, kb->migrations, err);
}

/* For a reader who may not write: a temporary file, which SQLite removes when it is closed. */
static int migrate_a_copy(struct kb *kb, struct error *err)
{
    sqlite3 *copy = NULL;
    int code = sqlite3_open_v2("", &copy, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);

    if (code == SQLITE_OK)
        code = db_copy(kb->db, copy);
    detach(kb);
    kb->db = copy;
    if (code != SQLITE_OK)
        return error_set(
            err, "%s has an older schema, and cannot be copied (%s); `iogate mine` migrates it",
            kb->path.text, sqlite3_errstr(code));
    if (schema_migrate(kb, kb->migrations, err) < 0)
        return -1;
    kb->unlocked_mtime = (struct timespec){0};
    return 0;
}

static char *immutable_uri(const char *path)
{
    sqlite3_str *uri = sqlite3_str_new(NULL);

    sqlite3_str_appendall(uri, "file:");
    for (; *path; path++)
        sqlite3_str_appendf(uri, "%%%02X", (unsigned char)*path);
    sqlite3_str_appendall(uri, "?immutable=1");
    return sqlite3_str_finish(uri);
}

/* The sqlite3 shell removes the log's files when it is the last to close, a copy may lack them, and
 * this reader cannot make them. So no writer has the file open; db_row notices if one comes. A log
 * that is there is read through private memory. */
static int attach_without_locks(struct kb *kb, struct error *err)
{
    struct stat file;
    char *uri;
    int code;

    detach(kb);
    if (stat(kb->path.text, &file) < 0)
        return error_errno(err, "cannot read %s", kb->path.text);
    kb->unlocked_mtime = file.st_mtim;
    if (stat(state_path(kb->state_dir, STATE_KNOWLEDGE "-wal").text, &file) == 0 &&
        file.st_size > 0)
        return attach(kb, kb->path.text, SQLITE_OPEN_READONLY, DB_WITHOUT_LOCKS, err) < 0
                   ? -1
                   : db_script(kb, "PRAGMA locking_mode = EXCLUSIVE", err);
    if (!(uri = immutable_uri(kb->path.text)))
        return error_no_memory(err);
    code = sqlite3_open_v2(uri, &kb->db,
                           SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    sqlite3_free(uri);
    return code == SQLITE_OK ? 0 : db_fail(kb, err);
}

/* Returns the schema's version, or -1. */
static int attach_to_read(struct kb *kb, bool frozen, struct error *err)
{
    int version, code;

    if (attach(kb, kb->path.text, SQLITE_OPEN_READONLY, frozen ? DB_WITHOUT_LOCKS : NULL, err) < 0)
        return -1;
    version = schema_version(kb, kb->migrations, err);
    code = sqlite3_errcode(kb->db);
    if (version >= 0 || frozen || (code != SQLITE_READONLY && code != SQLITE_CANTOPEN))
        return version;
    return attach_without_locks(kb, err) < 0 ? -1 : schema_version(kb, kb->migrations, err);
}

static int migrate_to_read(struct kb *kb, bool frozen, struct error *err)
{
    if (frozen || access(kb->path.text, W_OK) < 0 || access(kb->state_dir, W_OK) < 0)
        return migrate_a_copy(kb, err);
    detach(kb);
    return open_to_write(kb, err);
}

static int open_to_read(struct kb *kb, struct error *err)
{
    struct state_path copy = state_path(kb->state_dir, KB_FROZEN_FILE);
    bool frozen = access(kb->path.text, F_OK) < 0 && access(copy.text, F_OK) == 0;
    int version = 0;

    if (frozen)
        kb->path = copy;
    if (access(kb->path.text, R_OK) == 0)
        version = attach_to_read(kb, frozen, err);
    else if (errno != ENOENT)
        return error_errno(err, "cannot read %s", kb->path.text);
    if (version < 0 || version == schema_latest(kb->migrations))
        return version < 0 ? -1 : 0;
    if ((version == 0 ? open_in_memory(kb, err) : migrate_to_read(kb, frozen, err)) < 0)
        return -1;
    return db_script(kb, "PRAGMA query_only = ON", err);
}

static int open_in(struct kb *kb, const char *state_dir, enum kb_access access, struct error *err)
{
    if (!state_dir) {
        TEXT_COPY(kb->path.text, "the knowledge base in memory");
        return open_in_memory(kb, err);
    }
    if (!*state_dir || !TEXT_COPY(kb->state_dir, state_dir))
        return error_set(err, "the state folder's path is empty or too long");
    kb->path = state_path(state_dir, STATE_KNOWLEDGE);
    return access == KB_READ ? open_to_read(kb, err) : open_to_write(kb, err);
}

struct kb *kb_open_schema(const char *const *migrations, const char *state_dir,
                          enum kb_access access, const struct history_settings *history,
                          struct error *err)
{
    struct kb *kb = calloc(1, sizeof *kb);

    if (kb) {
        kb->max_gap_ms = llround(history->max_gap_s * 1000);
        TEXT_COPY(kb->jobid_pattern, history->jobid_pattern);
        kb->migrations = migrations;
        kb->codec = block_codec_create();
    }
    if ((kb && kb->codec ? open_in(kb, state_dir, access, err) : error_no_memory(err)) < 0) {
        kb_close(kb);
        return NULL;
    }
    return kb;
}

struct kb *kb_open(const char *state_dir, enum kb_access access,
                   const struct history_settings *history, struct error *err)
{
    return kb_open_schema(schema_migrations, state_dir, access, history, err);
}

struct kb *kb_open_reader(const struct kb *kb)
{
    struct history_settings history = {.max_gap_s = (double)kb->max_gap_ms / 1000};

    return *kb->state_dir ? kb_open(kb->state_dir, KB_READ, &history, NULL) : NULL;
}

void kb_stop_waiting(double steady_s)
{
    db_stop_waiting(steady_s);
}

void kb_close(struct kb *kb)
{
    if (!kb)
        return;
    detach(kb);
    block_codec_destroy(kb->codec);
    free(kb);
}

int kb_view_begin(struct kb *kb, struct error *err)
{
    int64_t ignored;

    if (db_run(kb, err, "SAVEPOINT view", "") < 0)
        return -1;
    /* SQLite fixes the state at the first read. */
    if (db_integer(kb, db_query(kb, err, "SELECT 1 FROM property", ""), &ignored, err) < 0) {
        kb_view_end(kb);
        return -1;
    }
    return 0;
}

void kb_view_end(struct kb *kb)
{
    db_run(kb, NULL, "RELEASE view", "");
}
