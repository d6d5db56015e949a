/* Publishes one load table of saturated OSTs and leaves it: write-table STATE OSTS [FAULT]
 * It stays fresh for half an hour. FAULT is old (by an hour), torn or foreign (another version). */
#include <fcntl.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/diag.h"
#include "loadtable/layout.h"
#include "loadtable/object.h"
#include "loadtable/writer.h"

#define BANDS 16
#define CAPACITY_BYTES_PER_S 500e6

/* Never destroyed, since that would remove the table. */
static struct loadtable_writer *writer;

static int publish(const char *state_dir, struct load_ost *osts, size_t count, double age_s,
                   struct error *err)
{
    const struct load_view view = {
        .span_s = 1200, .bands = BANDS, .osts = osts, .count = count, .stale_after_s = 1800};

    for (size_t i = 0; i < count; i++) {
        osts[i] = (struct load_ost){.filesystem = "scratch",
                                    .known = true,
                                    .capacity_bytes_per_s = CAPACITY_BYTES_PER_S,
                                    .write_bytes_per_s = CAPACITY_BYTES_PER_S,
                                    .mean_bytes_per_s = CAPACITY_BYTES_PER_S,
                                    .band_share[BANDS - 1] = 1};
        snprintf(osts[i].name, sizeof osts[i].name, "scratch-OST%04zx", i);
    }
    writer = loadtable_writer_create(state_dir, err);
    return writer ? loadtable_publish(writer, &view, clock_steady_s() - age_s, err) : -1;
}

/* Overwrites one word at `offset` in both slots. */
static int spoil(const char *state_dir, off_t offset, struct error *err)
{
    const uint32_t word = LAYOUT_VERSION + 1;
    struct loadtable_name name;
    int fd, status = 0;

    if (loadtable_name(&name, state_dir, err) < 0)
        return -1;
    if ((fd = open(name.path, O_WRONLY)) < 0)
        return error_errno(err, "%s", name.path);
    for (unsigned slot = 0; slot < OBJECT_SLOTS; slot++) {
        if (pwrite(fd, &word, sizeof word, layout_slot_offset(slot) + offset) < 0)
            status = error_errno(err, "%s", name.path);
    }
    close(fd);
    return status;
}

int main(int argc, char **argv)
{
    const char *fault = argc > 3 ? argv[3] : "";
    size_t count = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;
    struct error err;
    struct load_ost *osts;
    int status;

    if (count == 0 || count > LOAD_MAX_OSTS) {
        diag_error("usage: write-table STATE OSTS [old|torn|foreign]");
        return 2;
    }
    osts = calloc(count, sizeof *osts);
    status = osts ? publish(argv[1], osts, count, strcmp(fault, "old") == 0 ? 3600 : 0, &err)
                  : error_no_memory(&err);
    free(osts);
    if (status == 0 && strcmp(fault, "torn") == 0)
        status = spoil(argv[1], sizeof(struct layout_header), &err);
    if (status == 0 && strcmp(fault, "foreign") == 0)
        status = spoil(argv[1], offsetof(struct layout_header, version), &err);
    if (status < 0)
        diag_error("%s", err.text);
    return status < 0;
}
