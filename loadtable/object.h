/* One shared-memory object of two slots, each a header and a body under one checksum.
 *
 * The writer fills the slots in turn, so the one that it is not writing is always whole, even if it
 * dies. A reader copies a slot and trusts the copy only if the checksum holds. Neither side maps
 * the memory: a mapping raises SIGBUS when the object is truncated or /dev/shm is full. */
#pragma once

#include <stdint.h>

#include "loadtable/name.h"

#define OBJECT_SLOTS 2
/* Where every header has its uint64_t sequence number, of which the greater is the newer. */
#define OBJECT_SEQUENCE_OFFSET 16

struct object_writer {
    struct loadtable_name name;
    off_t slot_size;   /* the room that a slot leaves unused takes no memory */
    int fd;            /* -1 at first */
    uint64_t sequence; /* for the next header */
};

/* Makes the object, also anew if it has been removed or its permissions have been changed. */
int object_prepare(struct object_writer *object, const char *state_dir, struct error *err);
int object_write(struct object_writer *object, const void *header, size_t header_size,
                 const void *body, size_t body_size, struct error *err);
void object_remove(struct object_writer *object);

typedef int object_slot_fn(void *arg, int fd, off_t offset, struct error *err);

/* Calls `read_slot` on the newer slot, and on the other if that fails. Sets errno to ENOENT if
 * there is no object. Refuses one that someone untrusted could have written. */
int object_read(const struct loadtable_name *name, off_t slot_size, object_slot_fn *read_slot,
                void *arg, struct error *err);

int object_read_bytes(int fd, void *bytes, size_t size, off_t offset, struct error *err);

/* Finite and not negative. */
bool object_is_amount(double value);
