/* The input as a plain file, for the formats that another program or library opens. */
#pragma once

#include "readers/format.h"

typedef int seekable_fn(struct reading *reading, const char *path, struct error *err);

/* A pipe, or input that was unpacked, is first copied to $TMPDIR. */
int seekable_read(struct reading *reading, seekable_fn *read, struct error *err);
