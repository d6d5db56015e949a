/* Writes the load table: see layout.h. */
#include "loadtable/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/array.h"
#include "common/state.h"
#include "common/text.h"
#include "loadtable/layout.h"
#include "loadtable/name.h"

#define TABLE_MODE 0644

struct loadtable_writer {
    char state_dir[PATH_MAX];
    struct loadtable_name name;
    int fd;
    uint64_t sequence; /* of the next table */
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
    writer->name = name;
    writer->fd = -1;
    return writer;
}

static bool is_in_place(const struct loadtable_writer *writer)
{
    struct stat status;

    return writer->fd >= 0 && fstat(writer->fd, &status) == 0 && status.st_nlink > 0 &&
           (status.st_mode & ALLPERMS) == TABLE_MODE;
}

/* Never reuses an object: someone else may have it open for writing. */
static int create_object(struct loadtable_writer *writer, struct error *err)
{
    const struct loadtable_name *name = &writer->name;
    int fd;

    if (writer->fd >= 0)
        close(writer->fd);
    writer->fd = -1;
    writer->sequence = 0;
    if (shm_unlink(name->text) < 0 && errno != ENOENT)
        return error_errno(err, "%s is in the way; remove it as root", name->path);
    if ((fd = shm_open(name->text, O_RDWR | O_CREAT | O_EXCL, TABLE_MODE)) < 0)
        return error_errno(err, "cannot create the load table %s", name->path);
    writer->fd = fd;
    if (fchmod(fd, TABLE_MODE) < 0)
        return error_errno(err, "cannot set the permissions of %s", name->path);
    return state_adopt(writer->state_dir, fd, err);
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

static bool write_whole(int fd, const void *bytes, size_t size, off_t offset)
{
    errno = ENOSPC; /* what a short write means here */
    return size == 0 || pwrite(fd, bytes, size, offset) == (ssize_t)size;
}

static int write_slot(struct loadtable_writer *writer, const struct layout_header *header,
                      struct error *err)
{
    off_t offset = layout_slot_offset(header->sequence % LAYOUT_SLOTS);

    /* The header goes last, so that until then readers see the other slot as the newer. */
    if (!write_whole(writer->fd, writer->rows, header->count * sizeof *writer->rows,
                     offset + sizeof *header) ||
        !write_whole(writer->fd, header, sizeof *header, offset))
        return error_errno(err, "cannot write the load table %s", writer->name.path);
    writer->sequence++;
    return 0;
}

int loadtable_publish(struct loadtable_writer *writer, const struct load_view *view,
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

    if (view->count > LOAD_MAX_OSTS)
        return error_set(err, "the load table holds %d OSTs at most", LOAD_MAX_OSTS);
    if (ARRAY_RESERVE(writer->rows, writer->row_capacity, view->count) < 0)
        return error_no_memory(err);
    for (size_t i = 0; i < view->count; i++)
        encode_row(&writer->rows[i], &view->osts[i]);
    if (!is_in_place(writer) && create_object(writer, err) < 0)
        return -1;
    header.sequence = writer->sequence;
    header.checksum = layout_checksum(&header, writer->rows);
    return write_slot(writer, &header, err);
}

void loadtable_writer_destroy(struct loadtable_writer *writer)
{
    if (!writer)
        return;
    if (writer->fd >= 0) {
        shm_unlink(writer->name.text);
        close(writer->fd);
    }
    free(writer->rows);
    free(writer);
}
