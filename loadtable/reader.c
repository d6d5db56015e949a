/* Reads the load table: see layout.h. This runs inside slurmctld, and trusts no byte of it. */
#include "loadtable/reader.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "loadtable/extension.h"
#include "loadtable/layout.h"

static int read_header(int fd, off_t offset, struct layout_header *header, struct error *err)
{
    if (object_read_bytes(fd, header, sizeof *header, offset, err) < 0)
        return -1;
    if (header->magic != LAYOUT_MAGIC)
        return error_set(err, "damaged: it does not start like a load table");
    if (header->version != LAYOUT_VERSION)
        return error_set(err,
                         "of version %u, not %d: iogated and the plugins must be of one release",
                         (unsigned)header->version, LAYOUT_VERSION);
    if (header->count > LOAD_MAX_OSTS || header->bands < 2 || header->bands > SETTINGS_MAX_BANDS ||
        !isfinite(header->published_s) || !object_is_amount(header->stale_after_s) ||
        !object_is_amount(header->span_s))
        return error_set(err, "damaged: its header is out of range");
    return 0;
}

static bool is_valid(const struct layout_row *row)
{
    if (!memchr(row->name, '\0', sizeof row->name) ||
        !memchr(row->filesystem, '\0', sizeof row->filesystem) ||
        !object_is_amount(row->capacity_bytes_per_s) || row->capacity_bytes_per_s == 0)
        return false;
    if (!memchr(row->pool, '\0', sizeof row->pool) || row->capacity_origin >= CAPACITY_ORIGINS ||
        !object_is_amount(row->fullness) || row->fullness > 1 || !object_is_amount(row->slowness) ||
        !object_is_amount(row->metadata_ops_per_s) || !object_is_amount(row->metadata_load))
        return false;
    if (!row->known)
        return true;
    for (int band = 0; band < SETTINGS_MAX_BANDS; band++)
        if (!object_is_amount(row->band_share[band]) || row->band_share[band] > 1)
            return false;
    return object_is_amount(row->age_s) && object_is_amount(row->read_bytes_per_s) &&
           object_is_amount(row->write_bytes_per_s) && object_is_amount(row->mean_bytes_per_s);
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
        if (!is_valid(&rows[i]) ||
            (i > 0 && load_ost_compare(&view->osts[i - 1], &view->osts[i]) >= 0))
            return error_set(err, "damaged: row %zu is out of range or out of order", i);
    }
    view->count = header->count;
    view->bands = header->bands;
    view->span_s = header->span_s;
    view->stale_after_s = header->stale_after_s;
    return 0;
}

struct table_copy {
    struct layout_header header;
    struct load_view *view;
};

static int read_slot(void *arg, int fd, off_t offset, struct error *err)
{
    struct table_copy *copy = arg;
    struct layout_header *header = &copy->header;
    struct load_view *view = copy->view;
    struct layout_row *rows;
    int result;

    if (read_header(fd, offset, header, err) < 0)
        return -1;
    free(view->osts);
    view->osts = calloc(header->count + 1, sizeof *view->osts);
    rows = calloc(header->count + 1, sizeof *rows);
    if (!rows || !view->osts)
        result = error_no_memory(err);
    else if ((result = object_read_bytes(fd, rows, header->count * sizeof *rows,
                                         offset + (off_t)sizeof *header, err)) == 0)
        result = decode(view, header, rows, err);
    free(rows);
    return result;
}

static int read_table(struct load_view *view, const char *state_dir, double steady_s,
                      struct error *err)
{
    struct table_copy copy = {.view = view};
    struct loadtable_name name;
    struct error cause;

    if (loadtable_name(&name, state_dir, err) < 0)
        return -1;
    if (object_read(&name, layout_slot_offset(1), read_slot, &copy, err) < 0) {
        if (errno == ENOENT)
            error_format(err, "no load table: iogated is not running on this host for %s",
                         state_dir);
        return -1;
    }
    name = loadtable_extension_name(&name);
    if (extension_read(&name, view, copy.header.published_s, &cause) < 0)
        TEXT_COPY(view->extension_error, cause.text);
    /* The caller may have read the clock just before this was published. A table from far in the
     * future, though, would stay fresh for ever. */
    view->stale = copy.header.published_s - steady_s > view->stale_after_s;
    load_view_age(view, fmax(0, steady_s - copy.header.published_s));
    return 0;
}

struct load_view *loadtable_read(const char *state_dir, double steady_s, struct error *err)
{
    struct load_view *view = calloc(1, sizeof *view);
    int cause;

    if ((view ? read_table(view, state_dir, steady_s, err) : error_no_memory(err)) == 0)
        return view;
    cause = errno;
    load_view_destroy(view);
    errno = cause;
    return NULL;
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
