/* Finds an input's format from its first bytes or lines. */
#pragma once

#include "readers/format.h"

/* Leaves the input where *format starts to read it. *format is NULL for text of no known format. */
int detect_format(struct reading *reading, const struct format **format, struct error *err);
