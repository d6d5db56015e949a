/* A file's Lustre layout, and the OSTs of it that carry the load. */
#pragma once

#include "common/darshan.h"
#include "common/error.h"

/* Start with all zero. */
struct file_layout {
    struct layout_component *components;
    size_t count;
    double size_bytes; /* to the last byte that was read or written; 0 if unknown */
};

/* Takes in a counter of the LUSTRE module, such as COMP1_OST_ID_0, and adds to *held_bytes the
 * memory that this takes. */
int layout_add(struct file_layout *layout, const char *name, const char *value, size_t *held_bytes,
               struct error *err);

/* Sets the OSTs and stripe size of `file`, once its bytes are known. */
int layout_apply(const struct file_layout *layout, struct darshan_file *file, struct error *err);

void layout_release(struct file_layout *layout);
