/* Stages blocks under a batch, and cleans up the batches of imports that died.
 *
 * A living import holds a lock on the byte of LOCK_FILE whose offset is its batch's id. The kernel
 * drops it on any death, so no time-out or process id has to be trusted. */
#include "knowledgebase/import/batch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/array.h"

#define LOCK_FILE "knowledge.imports"
#define DELETE_BLOCKS INT64_C(1024)
/* What an import does for others, small enough not to stall the recorder. */
#define SPARE_DELETES 32
#define SPARE_HOURS 2

static int open_locks(struct batch *batch, struct error *err)
{
    if (batch->lock_fd < 0)
        batch->lock_fd = db_open_file(batch->kb, LOCK_FILE, false, err);
    return batch->lock_fd < 0 ? -1 : 0;
}

static struct flock lock_of(int64_t id)
{
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = id, .l_len = 1};
}

static int hold(struct batch *batch, int64_t id, struct error *err)
{
    struct flock lock = lock_of(id);

    if (open_locks(batch, err) < 0)
        return -1;
    if (fcntl(batch->lock_fd, F_OFD_SETLK, &lock) < 0)
        return error_errno(err, "cannot lock %s/" LOCK_FILE, batch->kb->state_dir);
    return 0;
}

/* Commits at once: a later rollback would hand the id to another import. */
static int start(struct batch *batch, struct error *err)
{
    struct kb *kb = batch->kb;

    if (db_run(kb, err,
               "INSERT INTO staged_batch (after_block) SELECT ifnull(max(id), 0) FROM block",
               "") < 0)
        return -1;

    int64_t id = sqlite3_last_insert_rowid(kb->db);

    if ((*kb->state_dir && hold(batch, id, err) < 0) || db_end(kb, 0, err) < 0)
        return -1;
    batch->id = id;
    return db_begin(kb, err);
}

static int note_hour(struct batch *batch, int64_t hour, struct error *err)
{
    size_t at = batch->hour_count;

    while (at > 0 && batch->hours[at - 1] > hour)
        at--;
    if (at > 0 && batch->hours[at - 1] == hour)
        return 0;
    if (ARRAY_RESERVE(batch->hours, batch->hour_capacity, batch->hour_count + 1) < 0)
        return error_no_memory(err);
    memmove(&batch->hours[at + 1], &batch->hours[at], (batch->hour_count++ - at) * sizeof hour);
    batch->hours[at] = hour;
    return 0;
}

int batch_add(struct batch *batch, int64_t target, const struct sample *items, size_t count,
              struct error *err)
{
    if ((batch->id == 0 && start(batch, err) < 0) ||
        note_hour(batch, items->time_ms / HOUR_MS, err) < 0)
        return -1;
    batch->block_count++;
    return store_insert(batch->kb, target, batch->id, items, count, err);
}

static int unstage(struct kb *kb, int64_t id, struct error *err)
{
    return db_run(kb, err, "DELETE FROM staged_batch WHERE id = ?", "i", id);
}

int batch_publish(struct batch *batch, struct error *err)
{
    struct kb *kb = batch->kb;
    int64_t abandoned = 0;

    if (batch->id == 0)
        return 0;
    if (db_integer(
            kb,
            db_query(kb, err, "SELECT abandoned FROM staged_batch WHERE id = ?", "i", batch->id),
            &abandoned, err) != 1 ||
        abandoned)
        return error_set(err, "%s/" LOCK_FILE " was removed during the import; run it again",
                         kb->state_dir);
    for (size_t i = 0; i < batch->hour_count; i++) {
        if (db_run(kb, err, "REPLACE INTO loose_hour VALUES (?, ?)", "ii", batch->hours[i],
                   batch->id) < 0)
            return -1;
    }
    return unstage(kb, batch->id, err);
}

/* Removes some of a staged batch's blocks, and at last the batch. 1 while more may remain. */
static int delete_some(struct kb *kb, int64_t id, struct error *err)
{
    int64_t after = 0;
    int64_t next = 0;
    int status = db_integer(
        kb, db_query(kb, err, "SELECT after_block FROM staged_batch WHERE id = ?", "i", id), &after,
        err);

    if (status <= 0)
        return status;
    status = db_integer(kb, db_query(kb, err, "SELECT min(id) FROM block WHERE id > ?", "i", after),
                        &next, err);
    if (status <= 0)
        return status < 0 ? -1 : unstage(kb, id, err);

    int64_t last = next + DELETE_BLOCKS;

    if (db_run(kb, err, "DELETE FROM block WHERE id BETWEEN ? AND ? AND batch = ?", "iii", next,
               last, id) < 0 ||
        db_run(kb, err, "UPDATE staged_batch SET after_block = ?, abandoned = 1 WHERE id = ?", "ii",
               last, id) < 0 ||
        db_yield(kb, err) < 0)
        return -1;
    return 1;
}

/* Advances `id` to the next staged batch that nobody holds: 1, or 0 if there is none. */
static int next_abandoned(struct batch *batch, int64_t *id, struct error *err)
{
    struct kb *kb = batch->kb;
    struct flock lock = lock_of(0);

    while (lock.l_type != F_UNLCK) {
        int found = db_integer(
            kb, db_query(kb, err, "SELECT min(id) FROM staged_batch WHERE id > ?", "i", *id), id,
            err);

        if (found <= 0 || open_locks(batch, err) < 0)
            return found == 0 ? 0 : -1;
        lock = lock_of(*id);
        if (fcntl(batch->lock_fd, F_OFD_GETLK, &lock) < 0)
            return error_errno(err, "cannot test the locks of %s/" LOCK_FILE, kb->state_dir);
    }
    return 1;
}

static int delete_abandoned(struct batch *batch, struct error *err)
{
    size_t deletes = SPARE_DELETES + batch->block_count / DELETE_BLOCKS;
    int64_t id = 0;
    int status = 0;

    while (status == 0 && (status = next_abandoned(batch, &id, err)) != 0) {
        for (; status > 0 && deletes > 0; deletes--)
            status = delete_some(batch->kb, id, err);
    }
    return status < 0 ? -1 : 0;
}

/* Its newest hour may still be growing; the others are over. */
static int compact(struct batch *batch, struct error *err)
{
    struct kb *kb = batch->kb;
    int64_t newest = batch->hours[batch->hour_count - 1];
    int64_t hour = newest;
    int status = 1;

    for (size_t i = 0; i < batch->hour_count; i++) {
        if (store_compact(kb, batch->hours[i], batch->hours[i] < newest, err) < 0)
            return -1;
    }
    for (int i = 0; i < SPARE_HOURS && status > 0; i++) {
        status = db_integer(
            kb, db_query(kb, err, "SELECT max(hour) FROM loose_hour WHERE hour < ?", "i", hour),
            &hour, err);
        if (status > 0 && store_compact(kb, hour, true, err) < 0)
            return -1;
    }
    return status < 0 ? -1 : 0;
}

int batch_clean_up(struct batch *batch, struct error *err)
{
    if (db_begin(batch->kb, err) < 0)
        return -1;

    int status = *batch->kb->state_dir ? delete_abandoned(batch, err) : 0;

    if (status == 0 && batch->hour_count > 0)
        status = compact(batch, err);
    return db_end(batch->kb, status, err);
}

void batch_close(struct batch *batch, bool published)
{
    struct kb *kb = batch->kb;
    int status = 1;

    /* On failure, the blocks stay hidden until a later import deletes them. */
    if (batch->id != 0 && !published && db_begin(kb, NULL) == 0) {
        while (status > 0)
            status = delete_some(kb, batch->id, NULL);
        db_end(kb, status, NULL);
    }
    if (batch->lock_fd >= 0)
        close(batch->lock_fd);
    free(batch->hours);
}
