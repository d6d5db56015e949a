/* Writes the load table: see layout.h. */
#include "loadtable/writer.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/array.h"
#include "common/text.h"
#include "loadtable/extension.h"
#include "loadtable/layout.h"

struct loadtable_writer {
    char state_dir[PATH_MAX];
    struct object_writer table, extension;
    struct layout_row *rows;
    size_t row_capacity;
};

struct loadtable_writer *loadtable_writer_create(const char *state_dir, struct error *err)
{
    struct loadtable_writer *writer;
    struct loadtable_name name;

    if (loadtable_name(&name, state_dir, err) < 0)
        return NULL;
    if (!loadtable_trusts(&name, geteuid())) {
        error_format(err, "only root or the owner of %s (uid %u) may write its load table",
                     state_dir, (unsigned)name.folder_owner);
        return NULL;
    }
    if (!(writer = calloc(1, sizeof *writer))) {
        error_format(err, "out of memory");
        return NULL;
    }
    TEXT_COPY(writer->state_dir, state_dir);
    writer->table = (struct object_writer){name, layout_slot_offset(1), .fd = -1};
    writer->extension =
        (struct object_writer){loadtable_extension_name(&name), EXTENSION_SLOT_SIZE, .fd = -1};
    return writer;
}

static void encode_row(struct layout_row *row, const struct load_ost *ost)
{
    *row = (struct layout_row){
        .known = ost->known,
        .age_s = ost->age_s,
        .capacity_bytes_per_s = ost->capacity_bytes_per_s,
        .read_bytes_per_s = ost->read_bytes_per_s,
        .write_bytes_per_s = ost->write_bytes_per_s,
        .mean_bytes_per_s = ost->mean_bytes_per_s,
        .capacity_origin = ost->capacity_origin,
        .flags = (ost->condition.metadata_storm ? LAYOUT_METADATA_STORM : 0) |
                 (ost->condition.nearly_full ? LAYOUT_NEARLY_FULL : 0) |
                 (ost->condition.slow ? LAYOUT_SLOW : 0) |
                 (ost->condition.straggler ? LAYOUT_STRAGGLER : 0),
        .fullness = ost->condition.fullness,
        .slowness = ost->condition.slowness,
        .metadata_ops_per_s = ost->condition.metadata_ops_per_s,
        .metadata_load = ost->condition.metadata_load,
    };
    TEXT_COPY(row->pool, ost->pool);
    TEXT_COPY(row->name, ost->name);
    TEXT_COPY(row->filesystem, ost->filesystem);
    memcpy(row->band_share, ost->band_share, sizeof row->band_share);
}

static int publish_table(struct loadtable_writer *writer, const struct load_view *view,
                         double steady_s, struct error *err)
{
    struct layout_header header = {
        .magic = LAYOUT_MAGIC,
        .version = LAYOUT_VERSION,
        .bands = view->bands,
        .count = view->count,
        .published_s = steady_s,
        .stale_after_s = view->stale_after_s,
        .span_s = view->span_s,
    };

    if (ARRAY_RESERVE(writer->rows, writer->row_capacity, view->count) < 0)
        return error_no_memory(err);
    for (size_t i = 0; i < view->count; i++)
        encode_row(&writer->rows[i], &view->osts[i]);
    if (object_prepare(&writer->table, writer->state_dir, err) < 0)
        return -1;
    header.sequence = writer->table.sequence;
    header.checksum = layout_checksum(&header, writer->rows);
    return object_write(&writer->table, &header, sizeof header, writer->rows,
                        view->count * sizeof *writer->rows, err);
}

/* The extension goes first, so that a new table is never without it. The table is published even if
 * the extension cannot be. */
int loadtable_publish(struct loadtable_writer *writer, const struct load_view *view,
                      double steady_s, struct error *err)
{
    int result;

    if (view->count > LOAD_MAX_OSTS)
        return error_set(err, "the load table holds %d OSTs at most", LOAD_MAX_OSTS);
    if ((result = object_prepare(&writer->extension, writer->state_dir, err)) == 0)
        result = extension_publish(&writer->extension, view, steady_s, err);
    return publish_table(writer, view, steady_s, err) < 0 ? -1 : result;
}

void loadtable_writer_destroy(struct loadtable_writer *writer)
{
    if (!writer)
        return;
    object_remove(&writer->table);
    object_remove(&writer->extension);
    free(writer->rows);
    free(writer);
}
