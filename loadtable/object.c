/* A shared-memory object's slots. The reading runs inside slurmctld, and trusts no byte. */
#include "loadtable/object.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/state.h"

#define OBJECT_MODE 0644
/* A round fails only if the writer starts on both slots while it lasts. */
#define MAX_ROUNDS 3

static bool is_in_place(const struct object_writer *object)
{
    struct stat status;

    return object->fd >= 0 && fstat(object->fd, &status) == 0 && status.st_nlink > 0 &&
           (status.st_mode & ALLPERMS) == OBJECT_MODE;
}

/* Never reuses an object: someone else may have it open for writing. */
int object_prepare(struct object_writer *object, const char *state_dir, struct error *err)
{
    const struct loadtable_name *name = &object->name;

    if (is_in_place(object))
        return 0;
    if (object->fd >= 0)
        close(object->fd);
    object->fd = -1;
    object->sequence = 0;
    if (shm_unlink(name->text) < 0 && errno != ENOENT)
        return error_errno(err, "%s is in the way; remove it as root", name->path);
    if ((object->fd = shm_open(name->text, O_RDWR | O_CREAT | O_EXCL, OBJECT_MODE)) < 0)
        return error_errno(err, "cannot create the load table %s", name->path);
    if (fchmod(object->fd, OBJECT_MODE) < 0)
        return error_errno(err, "cannot set the permissions of %s", name->path);
    return state_adopt(state_dir, object->fd, err);
}

static bool write_bytes(int fd, const void *bytes, size_t size, off_t offset)
{
    errno = ENOSPC; /* what a short write means here */
    return size == 0 || pwrite(fd, bytes, size, offset) == (ssize_t)size;
}

int object_write(struct object_writer *object, const void *header, size_t header_size,
                 const void *body, size_t body_size, struct error *err)
{
    off_t offset = (off_t)(object->sequence % OBJECT_SLOTS) * object->slot_size;

    /* The header goes last, so that until then readers see the other slot as the newer. */
    if (!write_bytes(object->fd, body, body_size, offset + (off_t)header_size) ||
        !write_bytes(object->fd, header, header_size, offset))
        return error_errno(err, "cannot write the load table %s", object->name.path);
    object->sequence++;
    return 0;
}

void object_remove(struct object_writer *object)
{
    if (object->fd < 0)
        return;
    shm_unlink(object->name.text);
    close(object->fd);
}

bool object_is_amount(double value)
{
    return isfinite(value) && value >= 0;
}

int object_read_bytes(int fd, void *bytes, size_t size, off_t offset, struct error *err)
{
    ssize_t got = pread(fd, bytes, size, offset);

    if (got < 0)
        return error_errno(err, "cannot be read");
    return (size_t)got == size ? 0 : error_set(err, "damaged: it is cut short");
}

static int check_owner(int fd, const struct loadtable_name *name, struct error *err)
{
    struct stat status;

    if (fstat(fd, &status) < 0)
        return error_errno(err, "cannot be examined");
    if (!S_ISREG(status.st_mode))
        return error_set(err, "not shared memory");
    if (!loadtable_trusts(name, status.st_uid))
        return error_set(err, "owned by uid %u, who is neither root nor the state folder's owner",
                         (unsigned)status.st_uid);
    if (status.st_mode & (S_IWGRP | S_IWOTH))
        return error_set(err, "writable by others than its owner (mode %03o)",
                         (unsigned)(status.st_mode & ACCESSPERMS));
    return status.st_size == 0 ? error_set(err, "empty") : 0;
}

static uint64_t sequence_at(int fd, off_t offset)
{
    uint64_t number;

    if (object_read_bytes(fd, &number, sizeof number, offset + OBJECT_SEQUENCE_OFFSET, NULL) < 0)
        return 0;
    return number;
}

static int read_newest(int fd, off_t slot_size, object_slot_fn *read_slot, void *arg,
                       struct error *err)
{
    for (int round = 0; round < MAX_ROUNDS; round++) {
        off_t newer = sequence_at(fd, slot_size) > sequence_at(fd, 0) ? slot_size : 0;

        if (read_slot(arg, fd, newer, err) == 0 || read_slot(arg, fd, slot_size - newer, NULL) == 0)
            return 0;
    }
    return -1;
}

int object_read(const struct loadtable_name *name, off_t slot_size, object_slot_fn *read_slot,
                void *arg, struct error *err)
{
    /* Without O_NONBLOCK, a FIFO of this name would hang the caller. */
    int fd = shm_open(name->text, O_RDONLY | O_NONBLOCK, 0), result;

    if (fd < 0)
        return error_errno(err, "cannot open the load table %s", name->path);
    if ((result = check_owner(fd, name, err)) == 0)
        result = read_newest(fd, slot_size, read_slot, arg, err);
    close(fd);
    if (result == 0)
        return 0;
    errno = EINVAL;
    return error_prefix(err, "load table %s", name->path);
}
