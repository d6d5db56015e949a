/* Reads the load table: see layout.h. This runs inside slurmctld, and trusts no byte of it. */
#include "loadtable/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loadtable/layout.h"
#include "loadtable/name.h"

/* A round fails only if the writer starts on both slots while it lasts. */
#define MAX_ROUNDS 3

static int check_object(int fd, const struct loadtable_name *name, struct error *err)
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

static int read_whole(int fd, void *bytes, size_t size, off_t offset, struct error *err)
{
    ssize_t got = pread(fd, bytes, size, offset);

    if (got < 0)
        return error_errno(err, "cannot be read");
    return (size_t)got == size ? 0 : error_set(err, "damaged: it is cut short");
}

static bool is_amount(double value)
{
    return isfinite(value) && value >= 0;
}

static int read_header(int fd, unsigned slot, struct layout_header *header, struct error *err)
{
    if (read_whole(fd, header, sizeof *header, layout_slot_offset(slot), err) < 0)
        return -1;
    if (header->magic != LAYOUT_MAGIC)
        return error_set(err, "damaged: it does not start like a load table");
    if (header->version != LAYOUT_VERSION)
        return error_set(err,
                         "of version %u, not %d: iogated and the plugins must be of one release",
                         (unsigned)header->version, LAYOUT_VERSION);
    if (header->count > LOAD_MAX_OSTS || header->bands < 2 || header->bands > SETTINGS_MAX_BANDS ||
        !isfinite(header->published_s) || !is_amount(header->stale_after_s) ||
        !is_amount(header->span_s))
        return error_set(err, "damaged: its header is out of range");
    return 0;
}

static bool is_sound(const struct layout_row *row)
{
    if (!memchr(row->name, '\0', sizeof row->name) ||
        !memchr(row->filesystem, '\0', sizeof row->filesystem) ||
        !is_amount(row->capacity_bytes_per_s) || row->capacity_bytes_per_s == 0)
        return false;
    if (!memchr(row->pool, '\0', sizeof row->pool) || row->capacity_origin >= CAPACITY_ORIGINS ||
        !is_amount(row->fullness) || row->fullness > 1 || !is_amount(row->slowness) ||
        !is_amount(row->metadata_ops_per_s) || !is_amount(row->metadata_load))
        return false;
    if (!row->known)
        return true;
    for (int band = 0; band < SETTINGS_MAX_BANDS; band++)
        if (!is_amount(row->band_share[band]) || row->band_share[band] > 1)
            return false;
    return is_amount(row->age_s) && is_amount(row->read_bytes_per_s) &&
           is_amount(row->write_bytes_per_s) && is_amount(row->mean_bytes_per_s);
}

static void decode_row(struct load_ost *ost, const struct layout_row *row)
{
    *ost = (struct load_ost){
        .known = row->known != 0,
        .age_s = row->age_s,
        .capacity_bytes_per_s = row->capacity_bytes_per_s,
        .read_bytes_per_s = row->read_bytes_per_s,
        .write_bytes_per_s = row->write_bytes_per_s,
        .mean_bytes_per_s = row->mean_bytes_per_s,
        .capacity_origin = (int)row->capacity_origin,
        .condition =
            {
                .fullness = row->fullness,
                .slowness = row->slowness,
                .metadata_ops_per_s = row->metadata_ops_per_s,
                .metadata_load = row->metadata_load,
                .metadata_storm = row->flags & LAYOUT_METADATA_STORM,
                .nearly_full = row->flags & LAYOUT_NEARLY_FULL,
                .slow = row->flags & LAYOUT_SLOW,
                .straggler = row->flags & LAYOUT_STRAGGLER,
            },
    };
    memcpy(ost->pool, row->pool, sizeof ost->pool);
    memcpy(ost->name, row->name, sizeof ost->name);
    memcpy(ost->filesystem, row->filesystem, sizeof ost->filesystem);
    memcpy(ost->band_share, row->band_share, sizeof ost->band_share);
}

static int decode(struct load_view *view, const struct layout_header *header,
                  const struct layout_row *rows, struct error *err)
{
    if (layout_checksum(header, rows) != header->checksum)
        return error_set(err, "damaged: its checksum is wrong");
    for (size_t i = 0; i < header->count; i++) {
        decode_row(&view->osts[i], &rows[i]);
        if (!is_sound(&rows[i]) ||
            (i > 0 && load_ost_compare(&view->osts[i - 1], &view->osts[i]) >= 0))
            return error_set(err, "damaged: row %zu is out of range or out of order", i);
    }
    view->count = header->count;
    view->bands = header->bands;
    view->span_s = header->span_s;
    view->stale_after_s = header->stale_after_s;
    return 0;
}

static struct load_view *read_slot(int fd, unsigned slot, double steady_s, struct error *err)
{
    struct layout_header header;
    struct layout_row *rows;
    struct load_view *view;
    int result;

    if (read_header(fd, slot, &header, err) < 0)
        return NULL;
    rows = calloc(header.count + 1, sizeof *rows);
    view = calloc(1, sizeof *view);
    if (!rows || !view || !(view->osts = calloc(header.count + 1, sizeof *view->osts)))
        result = error_no_memory(err);
    else if ((result = read_whole(fd, rows, header.count * sizeof *rows,
                                  layout_slot_offset(slot) + sizeof header, err)) == 0)
        result = decode(view, &header, rows, err);
    free(rows);
    if (result < 0) {
        load_view_destroy(view);
        return NULL;
    }
    /* The caller may have read the clock just before this was published. A table from far in the
     * future, though, would stay fresh for ever. */
    view->stale = header.published_s - steady_s > header.stale_after_s;
    load_view_age(view, fmax(0, steady_s - header.published_s));
    return view;
}

static unsigned newer_slot(int fd)
{
    struct layout_header first, second;

    if (read_header(fd, 1, &second, NULL) < 0)
        return 0;
    return read_header(fd, 0, &first, NULL) < 0 || second.sequence > first.sequence;
}

static struct load_view *read_newest(int fd, double steady_s, struct error *err)
{
    struct load_view *view = NULL;

    for (int round = 0; round < MAX_ROUNDS && !view; round++) {
        unsigned slot = newer_slot(fd);

        if (!(view = read_slot(fd, slot, steady_s, err)))
            view = read_slot(fd, !slot, steady_s, NULL);
    }
    return view;
}

struct load_view *loadtable_read(const char *state_dir, double steady_s, struct error *err)
{
    struct load_view *view = NULL;
    struct loadtable_name name;
    int fd;

    if (loadtable_name(&name, state_dir, err) < 0)
        return NULL;
    /* Without O_NONBLOCK, a FIFO of this name would hang the caller. */
    if ((fd = shm_open(name.text, O_RDONLY | O_NONBLOCK, 0)) < 0) {
        if (errno == ENOENT)
            error_format(err, "no load table: iogated is not running on this host for %s",
                         state_dir);
        else
            error_format_errno(err, "cannot open the load table %s", name.path);
        return NULL;
    }
    if (check_object(fd, &name, err) == 0)
        view = read_newest(fd, steady_s, err);
    close(fd);
    if (!view) {
        error_format_prefix(err, "load table %s", name.path);
        errno = EINVAL;
    }
    return view;
}

void load_view_destroy(struct load_view *view)
{
    if (!view)
        return;
    free(view->osts);
    free(view->filesystems);
    free(view->jobs);
    free(view);
}
