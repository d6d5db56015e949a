/* The SQLite connection, for this folder only. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "common/settings.h"
#include "common/state.h"
#include "knowledgebase/series/block.h"

#define DB_CACHED_STATEMENTS 64
#define DB_WITHOUT_LOCKS "unix-none" /* a VFS of SQLite's */

struct kb {
    sqlite3 *db;
    char state_dir[STATE_DIR_MAX]; /* empty in memory */
    struct state_path path;        /* for messages */
    int64_t max_gap_ms;
    char jobid_pattern[SETTINGS_JOBID_PATTERN_SIZE];
    const char *const *migrations;
    struct block_codec *codec;
    struct timespec unlocked_mtime; /* of a live file that is read without locks; else 0 */
    double waiting_since_s;
    double writing_since_s;
    struct {
        const char *sql;
        sqlite3_stmt *statement;
    } cache[DB_CACHED_STATEMENTS];
};

/* Sets `err` from the connection's last failure. Worth -1. */
#define db_fail(kb, err) (db_describe_failure(kb, err), -1)
void db_describe_failure(struct kb *kb, struct error *err);

/* SQLite's busy handler; `arg` is the handle. */
int db_wait(void *arg, int attempts);

void db_stop_waiting(double steady_s);

/* Runs statements that have no parameters. */
int db_script(struct kb *kb, const char *sql, struct error *err);

/* Binds the arguments to a cached statement; `sql` must be a literal. Each letter of `types`
 * stands for one: i int64_t, d double, s string or NULL, b bytes and their size_t length.
 * Step it with db_row until that stops, or reset it. */
sqlite3_stmt *db_query(struct kb *kb, struct error *err, const char *sql, const char *types, ...);

/* The same, uncached, for loops that call out to code that may query too. Finalize it. */
sqlite3_stmt *db_query_once(struct kb *kb, struct error *err, const char *sql, const char *types,
                            ...);

/* 1 for a row, 0 at the end, -1 on failure or for a NULL statement. */
int db_row(struct kb *kb, sqlite3_stmt *statement, struct error *err);

/* Runs a statement for its effect. Takes db_query's arguments. */
#define db_run(kb, err, ...) db_row(kb, db_query(kb, err, __VA_ARGS__), err)

/* Reads the first column of the first row: 1, or 0 with `value` unchanged if that is missing or
 * NULL, or -1. */
int db_integer(struct kb *kb, sqlite3_stmt *statement, int64_t *value, struct error *err);

/* Never NULL. */
const char *db_text(sqlite3_stmt *statement, int column);

/* Takes the write lock. db_end commits if `status` is not negative, and else rolls back. */
int db_begin(struct kb *kb, struct error *err);
int db_end(struct kb *kb, int status, struct error *err);

/* For long work made of independent steps: commits now and then, to let other writers in. */
int db_yield(struct kb *kb, struct error *err);

/* Replaces all of `to` with one state of `from`. Returns SQLite's code. */
int db_copy(sqlite3 *from, sqlite3 *to);

/* Opens a file of the state folder for writing, creating it for the folder's owner. With
 * `only_new`, a file that exists gives -1 with errno EEXIST. */
int db_open_file(const struct kb *kb, const char *name, bool only_new, struct error *err);
