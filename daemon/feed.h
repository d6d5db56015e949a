/* Passes a stream to the readers, which run in a second thread. They block until input comes and
 * give up at the first bad line; this lets a source keep its deadline and outlive bad input. */
#pragma once

#include "daemon/source.h"

struct feed;

/* With `persistent`, a bad line is logged and reading goes on; otherwise it ends the reading. */
struct feed *feed_start(struct source *source, bool persistent, struct error *err);

/* Reads `fd` once and passes the complete lines on. Returns 1, 0 at its end, or -1. */
int feed_pump(struct feed *feed, int fd, struct error *err);

/* Ends the reading and frees the feed; fails if the input was bad. Unless the input is `complete`,
 * a record that its end may have cut short is dropped. */
int feed_finish(struct feed *feed, bool complete, struct error *err);
