/* Makes the frozen copy. */
#include "knowledgebase/db/frozen.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "knowledgebase/db/db.h"

/* The copy takes on the write-ahead mode of its source, which no network file system supports.
 * Leaving that mode without shared memory needs the exclusive one. */
static int fill(struct kb *kb, const char *path, struct error *err)
{
    char *name = sqlite3_mprintf("%s%s", *path == '/' ? "" : "./", path);
    sqlite3 *copy = NULL;
    int code =
        name ? sqlite3_open_v2(name, &copy, SQLITE_OPEN_READWRITE, DB_WITHOUT_LOCKS) : SQLITE_NOMEM;

    if (code == SQLITE_OK)
        code = sqlite3_exec(copy, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF",
                            NULL, NULL, NULL);
    if (code == SQLITE_OK)
        code = db_copy(kb->db, copy);
    if (code == SQLITE_OK)
        code = sqlite3_exec(copy, "SELECT 1 FROM property; PRAGMA journal_mode = DELETE", NULL,
                            NULL, NULL);
    sqlite3_close(copy);
    sqlite3_free(name);
    return code == SQLITE_OK ? 0
                             : error_set(err, "cannot copy %s to %s: %s", kb->path.text, path,
                                         sqlite3_errstr(code));
}

int kb_freeze(struct kb *kb, const char *folder, struct error *err)
{
    struct state_path fresh = state_path(folder, KB_FROZEN_FILE ".new");
    struct state_path path = state_path(folder, KB_FROZEN_FILE);

    unlink(fresh.text); /* left by a copy that was killed */

    int fd = open(fresh.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0640);
    if (fd < 0)
        return error_errno(err, "cannot create %s", fresh.text);

    int status = fill(kb, fresh.text, err);
    if (status == 0 && (fchmod(fd, 0440) < 0 || fsync(fd) < 0 || rename(fresh.text, path.text) < 0))
        status = error_errno(err, "cannot write %s", path.text);
    close(fd);
    if (status < 0)
        unlink(fresh.text);
    return status;
}

/* A temporary table hides the stored one of the same name. */
int kb_frozen_allow_burst_cache(struct kb *kb, struct error *err)
{
    return db_script(kb,
                     "CREATE TEMP TABLE digest AS SELECT * FROM main.digest;"
                     "CREATE UNIQUE INDEX temp.digest_place ON digest (filesystem, slice)",
                     err);
}
