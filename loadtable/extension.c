/* Writes and reads the extension. The reading runs inside slurmctld, and trusts no byte. */
#include "loadtable/extension.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/hash.h"
#include "common/text.h"

/* One writer publishes both objects together, so a greater distance means a leftover. */
#define MAX_DISTANCE_S 10
#define IS_TEXT(member) (memchr(member, '\0', sizeof(member)) != NULL)

uint64_t extension_checksum(const struct extension_header *header, const void *body, size_t size)
{
    return hash_bytes(hash_bytes(HASH_START, header, offsetof(struct extension_header, checksum)),
                      body, size);
}

/* Where a section starts in the body. Past EXTENSION_SLOT_SIZE for one that cannot. */
static size_t section_offset(const struct extension_header *header, int section)
{
    uint64_t offset = 0;

    for (int i = 0; i < section && offset <= EXTENSION_SLOT_SIZE; i++)
        offset += (uint64_t)header->sections[i].row_size * header->sections[i].count;
    return offset <= EXTENSION_SLOT_SIZE ? offset : EXTENSION_SLOT_SIZE + 1;
}

static void encode_filesystem(struct extension_filesystem *row, const struct load_filesystem *from)
{
    *row = (struct extension_filesystem){
        .flags = (from->metadata_known ? EXTENSION_METADATA_KNOWN : 0) |
                 (from->reads_ost_job_stats ? EXTENSION_OST_JOB_STATS : 0) |
                 (from->reads_mdt_job_stats ? EXTENSION_MDT_JOB_STATS : 0) |
                 (from->metadata_storm ? EXTENSION_METADATA_STORM : 0),
        .metadata_capacity_origin = from->metadata_capacity_origin,
        .metadata_ops_per_s = from->metadata_ops_per_s,
        .metadata_capacity_ops_per_s = from->metadata_capacity_ops_per_s,
        .ost_job_stats_s = from->ost_job_stats_s,
        .mdt_job_stats_s = from->mdt_job_stats_s,
        .job_stats_age_s = from->job_stats_age_s,
    };
    TEXT_COPY(row->name, from->name);
}

static void encode_job(struct extension_job *row, const struct load_job *job)
{
    *row = (struct extension_job){
        .job_id = job->job_id,
        .source = job->source,
        .measured_s = job->measured_s,
        .mean_bytes_per_s = job->mean_bytes_per_s,
        .mean_metadata_ops_per_s = job->mean_metadata_ops_per_s,
        .bytes_per_s = job->bytes_per_s,
        .metadata_ops_per_s = job->metadata_ops_per_s,
        .read_bytes_per_s = job->read_bytes_per_s,
        .data_requests_per_s = job->data_requests_per_s,
        .operation_per_s = job->operation_per_s,
        .osts = job->osts,
    };
    TEXT_COPY(row->filesystem, job->filesystem);
    TEXT_COPY(row->other_id, job->other_id);
    TEXT_COPY(row->operation, job->operation);
}

static void encode(void *body, const struct load_view *view)
{
    struct extension_ost *osts = body;
    struct extension_filesystem *filesystems = (void *)(osts + view->count);
    struct extension_job *jobs = (void *)(filesystems + view->filesystem_count);

    for (size_t i = 0; i < view->count; i++) {
        TEXT_COPY(osts[i].name, view->osts[i].name);
        TEXT_COPY(osts[i].filesystem, view->osts[i].filesystem);
        osts[i].sustained_bytes_per_s = view->osts[i].sustained_bytes_per_s;
        osts[i].recent_bytes_per_s = view->osts[i].recent_bytes_per_s;
        osts[i].recent_s = view->recent_s;
    }
    for (size_t i = 0; i < view->filesystem_count; i++)
        encode_filesystem(&filesystems[i], &view->filesystems[i]);
    for (size_t i = 0; i < view->job_count; i++)
        encode_job(&jobs[i], &view->jobs[i]);
}

int extension_publish(struct object_writer *object, const struct load_view *view, double steady_s,
                      struct error *err)
{
    struct extension_header header = {
        .magic = EXTENSION_MAGIC,
        .version = EXTENSION_VERSION,
        .sequence = object->sequence,
        .published_s = steady_s,
        .sections = {{sizeof(struct extension_ost), view->count},
                     {sizeof(struct extension_filesystem), view->filesystem_count},
                     {sizeof(struct extension_job), view->job_count}},
    };
    size_t size = section_offset(&header, EXTENSION_SECTIONS);
    void *body;
    int result;

    if (view->filesystem_count > LOAD_MAX_FILESYSTEMS || view->job_count > LOAD_MAX_JOBS)
        return error_set(err, "the load table holds %d file systems and %d jobs at most",
                         LOAD_MAX_FILESYSTEMS, LOAD_MAX_JOBS);
    if (!(body = calloc(size + 1, 1)))
        return error_no_memory(err);
    encode(body, view);
    header.checksum = extension_checksum(&header, body, size);
    result = object_write(object, &header, sizeof header, body, size, err);
    free(body);
    return result;
}

struct slot_copy {
    struct extension_header header;
    char *body;
};

static int read_slot(void *arg, int fd, off_t offset, struct error *err)
{
    struct slot_copy *slot = arg;
    struct extension_header *header = &slot->header;
    size_t size;

    if (object_read_bytes(fd, header, sizeof *header, offset, err) < 0)
        return -1;
    if (header->magic != EXTENSION_MAGIC)
        return error_set(err, "damaged: it does not start like a load table's extension");
    if (header->version != EXTENSION_VERSION)
        return error_set(err, "of version %llu, not %d", (unsigned long long)header->version,
                         EXTENSION_VERSION);
    size = section_offset(header, EXTENSION_MAX_SECTIONS);
    if (size > EXTENSION_SLOT_SIZE - sizeof *header || !isfinite(header->published_s) ||
        header->sections[EXTENSION_OSTS].count > LOAD_MAX_OSTS ||
        header->sections[EXTENSION_FILESYSTEMS].count > LOAD_MAX_FILESYSTEMS ||
        header->sections[EXTENSION_JOBS].count > LOAD_MAX_JOBS)
        return error_set(err, "damaged: its header is out of range");
    free(slot->body);
    if (!(slot->body = malloc(size + 1)))
        return error_no_memory(err);
    if (object_read_bytes(fd, slot->body, size, offset + (off_t)sizeof *header, err) < 0)
        return -1;
    if (extension_checksum(header, slot->body, size) != header->checksum)
        return error_set(err, "damaged: its checksum is wrong");
    return 0;
}

/* False past the section's end. */
static bool copy_row(const struct slot_copy *slot, int section, size_t index, void *row,
                     size_t size)
{
    size_t stored_size = slot->header.sections[section].row_size;

    if (index >= slot->header.sections[section].count)
        return false;
    memset(row, 0, size);
    memcpy(row, slot->body + section_offset(&slot->header, section) + index * stored_size,
           size < stored_size ? size : stored_size);
    return true;
}

static int bad_row(const char *kind, size_t index, struct error *err)
{
    return error_set(err, "damaged: %s row %zu is out of range or out of order", kind, index);
}

static int compare_ost(const void *key, const void *member)
{
    const struct extension_ost *row = key;
    const struct load_ost *ost = member;
    int order = strcmp(row->filesystem, ost->filesystem);

    return order ? order : strcmp(row->name, ost->name);
}

static int decode_osts(const struct slot_copy *slot, struct load_view *view, struct error *err)
{
    struct extension_ost row;
    struct load_ost *ost;

    for (size_t i = 0; copy_row(slot, EXTENSION_OSTS, i, &row, sizeof row); i++) {
        if (!IS_TEXT(row.name) || !IS_TEXT(row.filesystem) ||
            !object_is_amount(row.sustained_bytes_per_s) ||
            !object_is_amount(row.recent_bytes_per_s) || !object_is_amount(row.recent_s))
            return bad_row("OST", i, err);
        if (!(ost = bsearch(&row, view->osts, view->count, sizeof *ost, compare_ost)))
            continue;
        ost->sustained_bytes_per_s = row.sustained_bytes_per_s;
        ost->recent_bytes_per_s = row.recent_bytes_per_s;
        view->recent_s = row.recent_s;
    }
    return 0;
}

static int decode_filesystems(const struct slot_copy *slot, struct load_view *view,
                              struct error *err)
{
    struct extension_filesystem row;

    for (size_t i = 0; copy_row(slot, EXTENSION_FILESYSTEMS, i, &row, sizeof row); i++) {
        if (!IS_TEXT(row.name) || !object_is_amount(row.metadata_ops_per_s) ||
            !object_is_amount(row.metadata_capacity_ops_per_s) ||
            !object_is_amount(row.ost_job_stats_s) || !object_is_amount(row.mdt_job_stats_s) ||
            !object_is_amount(row.job_stats_age_s) ||
            (i > 0 && strcmp(view->filesystems[i - 1].name, row.name) >= 0))
            return bad_row("file system", i, err);
        view->filesystems[view->filesystem_count++] = (struct load_filesystem){
            .metadata_known = row.flags & EXTENSION_METADATA_KNOWN,
            .metadata_ops_per_s = row.metadata_ops_per_s,
            .metadata_capacity_ops_per_s = row.metadata_capacity_ops_per_s,
            .metadata_capacity_origin = row.metadata_capacity_origin < CAPACITY_ORIGINS
                                            ? (int)row.metadata_capacity_origin
                                            : CAPACITY_ASSUMED,
            .metadata_storm = row.flags & EXTENSION_METADATA_STORM,
            .ost_job_stats_s = row.ost_job_stats_s,
            .mdt_job_stats_s = row.mdt_job_stats_s,
            .reads_ost_job_stats = row.flags & EXTENSION_OST_JOB_STATS,
            .reads_mdt_job_stats = row.flags & EXTENSION_MDT_JOB_STATS,
            .job_stats_age_s = row.job_stats_age_s,
        };
        TEXT_COPY(view->filesystems[i].name, row.name);
    }
    return 0;
}

static bool is_valid_job(const struct extension_job *row)
{
    return IS_TEXT(row->filesystem) && IS_TEXT(row->other_id) && IS_TEXT(row->operation) &&
           object_is_amount(row->measured_s) && object_is_amount(row->mean_bytes_per_s) &&
           object_is_amount(row->mean_metadata_ops_per_s) && object_is_amount(row->bytes_per_s) &&
           object_is_amount(row->metadata_ops_per_s) && object_is_amount(row->read_bytes_per_s) &&
           object_is_amount(row->data_requests_per_s) && object_is_amount(row->operation_per_s) &&
           row->osts <= LOAD_MAX_OSTS;
}

static int decode_jobs(const struct slot_copy *slot, struct load_view *view, struct error *err)
{
    struct extension_job row;

    for (size_t i = 0; copy_row(slot, EXTENSION_JOBS, i, &row, sizeof row); i++) {
        struct load_job *job = &view->jobs[view->job_count];

        if (!is_valid_job(&row))
            return bad_row("job", i, err);
        if (row.source >= LOAD_SOURCES)
            continue; /* a later release's */
        *job = (struct load_job){
            .job_id = row.job_id,
            .source = (int)row.source,
            .measured_s = row.measured_s,
            .mean_bytes_per_s = row.mean_bytes_per_s,
            .mean_metadata_ops_per_s = row.mean_metadata_ops_per_s,
            .bytes_per_s = row.bytes_per_s,
            .metadata_ops_per_s = row.metadata_ops_per_s,
            .read_bytes_per_s = row.read_bytes_per_s,
            .data_requests_per_s = row.data_requests_per_s,
            .operation_per_s = row.operation_per_s,
            .osts = (uint32_t)row.osts,
        };
        memcpy(job->filesystem, row.filesystem, sizeof row.filesystem);
        memcpy(job->other_id, row.other_id, sizeof row.other_id);
        memcpy(job->operation, row.operation, sizeof row.operation);
        if (view->job_count++ > 0 && load_job_compare(job - 1, job) >= 0)
            return bad_row("job", i, err);
    }
    return 0;
}

static int decode(const struct slot_copy *slot, struct load_view *view, struct error *err)
{
    view->filesystems =
        calloc(slot->header.sections[EXTENSION_FILESYSTEMS].count + 1, sizeof *view->filesystems);
    view->jobs = calloc(slot->header.sections[EXTENSION_JOBS].count + 1, sizeof *view->jobs);
    if (!view->filesystems || !view->jobs)
        return error_no_memory(err);
    if (decode_filesystems(slot, view, err) == 0 && decode_jobs(slot, view, err) == 0 &&
        decode_osts(slot, view, err) == 0)
        return 0;
    view->filesystem_count = view->job_count = 0;
    for (size_t i = 0; i < view->count; i++)
        view->osts[i].sustained_bytes_per_s = view->osts[i].recent_bytes_per_s = 0;
    view->recent_s = 0;
    return -1;
}

int extension_read(const struct loadtable_name *name, struct load_view *view, double published_s,
                   struct error *err)
{
    struct slot_copy slot = {0};
    int result = object_read(name, EXTENSION_SLOT_SIZE, read_slot, &slot, err);

    if (result < 0 && errno == ENOENT)
        result = 0;
    else if (result == 0 && fabs(slot.header.published_s - published_s) <= MAX_DISTANCE_S &&
             decode(&slot, view, err) < 0)
        result = error_prefix(err, "load table %s", name->path);
    free(slot.body);
    return result;
}
