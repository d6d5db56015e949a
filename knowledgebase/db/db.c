/* Statements and transactions on the SQLite connection. */
#include "knowledgebase/db/db.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clock.h"

#define FILE_MODE 0640
#define WAIT_LIMIT_S 60
#define POLL_US 1000
#define WRITE_SLICE_S 0.1

void db_describe_failure(struct kb *kb, struct error *err)
{
    int code = sqlite3_errcode(kb->db);
    const char *advice = "";

    if (code == SQLITE_BUSY)
        advice = "; another program has held it for too long";
    else if (code == SQLITE_CORRUPT)
        advice = "; restore it from a backup, or move it away and import again";
    else if (code == SQLITE_READONLY || code == SQLITE_CANTOPEN)
        advice = "; check the permissions of the file and its folder";
    error_format(err, "%s: %s%s", kb->path.text, sqlite3_errmsg(kb->db), advice);
}

static _Atomic double stop_waiting_s = INFINITY;

void db_stop_waiting(double steady_s)
{
    stop_waiting_s = steady_s;
}

/* SQLite's own handler backs off to 100 ms, and would miss the pauses of db_yield. */
int db_wait(void *arg, int attempts)
{
    struct kb *kb = arg;

    if (attempts == 0)
        kb->waiting_since_s = clock_steady_s();
    usleep(POLL_US);
    return clock_steady_s() < fmin(kb->waiting_since_s + WAIT_LIMIT_S, stop_waiting_s);
}

int db_script(struct kb *kb, const char *sql, struct error *err)
{
    return sqlite3_exec(kb->db, sql, NULL, NULL, NULL) == SQLITE_OK ? 0 : db_fail(kb, err);
}

static int bind_one(sqlite3_stmt *statement, int at, char type, va_list *args)
{
    if (type == 'i')
        return sqlite3_bind_int64(statement, at, va_arg(*args, int64_t));
    if (type == 'd')
        return sqlite3_bind_double(statement, at, va_arg(*args, double));
    if (type == 's')
        return sqlite3_bind_text(statement, at, va_arg(*args, const char *), -1, SQLITE_STATIC);

    const void *bytes = va_arg(*args, const void *);

    return sqlite3_bind_blob64(statement, at, bytes, va_arg(*args, size_t), SQLITE_STATIC);
}

static bool bind_all(sqlite3_stmt *statement, const char *types, va_list *args)
{
    for (int i = 0; statement && types[i]; i++) {
        if (bind_one(statement, i + 1, types[i], args) != SQLITE_OK)
            return false;
    }
    return statement != NULL;
}

/* A full cache gives up its last place. */
static sqlite3_stmt *cached(struct kb *kb, const char *sql)
{
    size_t i = 0;

    while (i < DB_CACHED_STATEMENTS - 1 && kb->cache[i].sql && kb->cache[i].sql != sql)
        i++;
    if (kb->cache[i].sql != sql || !kb->cache[i].statement) {
        sqlite3_finalize(kb->cache[i].statement);
        kb->cache[i].sql = sql;
        sqlite3_prepare_v3(kb->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &kb->cache[i].statement,
                           NULL);
    }
    sqlite3_reset(kb->cache[i].statement);
    return kb->cache[i].statement;
}

sqlite3_stmt *db_query(struct kb *kb, struct error *err, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = cached(kb, sql);
    va_list args;

    va_start(args, types);
    if (!bind_all(statement, types, &args)) {
        db_describe_failure(kb, err);
        statement = NULL;
    }
    va_end(args);
    return statement;
}

sqlite3_stmt *db_query_once(struct kb *kb, struct error *err, const char *sql, const char *types,
                            ...)
{
    sqlite3_stmt *statement = NULL;
    va_list args;

    sqlite3_prepare_v2(kb->db, sql, -1, &statement, NULL);
    va_start(args, types);
    if (!bind_all(statement, types, &args)) {
        db_describe_failure(kb, err);
        sqlite3_finalize(statement);
        statement = NULL;
    }
    va_end(args);
    return statement;
}

static bool changed_unlocked(const struct kb *kb)
{
    struct stat file;

    return kb->unlocked_mtime.tv_sec && stat(kb->path.text, &file) == 0 &&
           (file.st_mtim.tv_sec != kb->unlocked_mtime.tv_sec ||
            file.st_mtim.tv_nsec != kb->unlocked_mtime.tv_nsec);
}

int db_row(struct kb *kb, sqlite3_stmt *statement, struct error *err)
{
    if (!statement)
        return -1;

    int code = sqlite3_step(statement);

    if (code == SQLITE_ROW)
        return 1;
    if (code != SQLITE_DONE)
        db_describe_failure(kb, err);
    sqlite3_reset(statement);
    if (changed_unlocked(kb))
        return error_set(err, "%s changed while it was read without its log; try again",
                         kb->path.text);
    return code == SQLITE_DONE ? 0 : -1;
}

int db_integer(struct kb *kb, sqlite3_stmt *statement, int64_t *value, struct error *err)
{
    int found = db_row(kb, statement, err);

    if (found > 0 && sqlite3_column_type(statement, 0) == SQLITE_NULL)
        found = 0;
    if (found > 0)
        *value = sqlite3_column_int64(statement, 0);
    sqlite3_reset(statement);
    return found;
}

const char *db_text(sqlite3_stmt *statement, int column)
{
    const char *text = (const char *)sqlite3_column_text(statement, column);

    return text ? text : "";
}

int db_begin(struct kb *kb, struct error *err)
{
    /* A frozen copy has no lock to take, yet may write to its temporary tables. */
    int status =
        db_script(kb, sqlite3_db_readonly(kb->db, "main") > 0 ? "BEGIN" : "BEGIN IMMEDIATE", err);

    kb->writing_since_s = clock_steady_s();
    return status;
}

int db_end(struct kb *kb, int status, struct error *err)
{
    if (status >= 0 && db_script(kb, "COMMIT", err) == 0)
        return 0;
    db_script(kb, "ROLLBACK", NULL);
    return -1;
}

int db_yield(struct kb *kb, struct error *err)
{
    if (clock_steady_s() - kb->writing_since_s < WRITE_SLICE_S)
        return 0;
    if (db_end(kb, 0, err) < 0)
        return -1;
    usleep(3 * POLL_US);
    return db_begin(kb, err);
}

int db_copy(sqlite3 *from, sqlite3 *to)
{
    sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");

    if (!backup)
        return sqlite3_errcode(to);

    int code = sqlite3_backup_step(backup, -1);
    int finished = sqlite3_backup_finish(backup);

    return code == SQLITE_DONE ? finished : code;
}

int db_open_file(const struct kb *kb, const char *name, bool only_new, struct error *err)
{
    struct state_path path = state_path(kb->state_dir, name);
    int fd = open(path.text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);

    if (fd >= 0 && (fchmod(fd, FILE_MODE) < 0 ? error_errno(err, "cannot protect %s", path.text)
                                              : state_adopt(kb->state_dir, fd, err)) < 0) {
        close(fd);
        return -1;
    }
    if (fd < 0 && errno == EEXIST && !only_new)
        fd = open(path.text, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    return fd < 0 ? error_errno(err, "cannot open %s", path.text) : fd;
}
