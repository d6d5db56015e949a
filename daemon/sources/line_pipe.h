/* Passes a stream to the readers, which run in a second thread. They block until input comes; this
 * lets a source keep its deadline. A bad line is logged and left out. */
#pragma once

#include "daemon/sources/source_types.h"

struct line_pipe;

/* An `endless` pipe logs at once an error that ends its reading, such as an unknown format. */
struct line_pipe *line_pipe_start(struct source *source, bool endless, struct error *err);

/* Reads `fd` once and passes the complete lines on. Returns 1, 0 at its end, or -1. */
int line_pipe_forward(struct line_pipe *lines, int fd, struct error *err);

/* Ends the reading and frees the pipe; fails if the input was bad. Unless the input is `complete`,
 * a record that its end may have cut short is dropped. */
int line_pipe_finish(struct line_pipe *lines, bool complete, struct error *err);
