/* IOMiner's sweep line (Wang et al. 2018, II-D): the fewest files that cover a program's I/O time.
 */
#pragma once

#include "common/darshan.h"

/* For each file, the part of that time which is its alone; 0 for one that is not critical. The sum
 * is the time with any I/O under way. Free it. NULL when memory runs out. */
double *critical_path_exclusive_s(const struct darshan_log *log);
