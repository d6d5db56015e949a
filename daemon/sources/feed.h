/* Passes a stream to the readers, which run in a second thread. They block until input comes; this
 * lets a source keep its deadline. A bad line is logged and left out. */
#pragma once

#include "daemon/sources/source.h"

struct feed;

/* An `endless` feed logs at once an error that ends its reading, such as an unknown format. */
struct feed *feed_start(struct source *source, bool endless, struct error *err);

/* Reads `fd` once and passes the complete lines on. Returns 1, 0 at its end, or -1. */
int feed_pump(struct feed *feed, int fd, struct error *err);

/* Ends the reading and frees the feed; fails if the input was bad. Unless the input is `complete`,
 * a record that its end may have cut short is dropped. */
int feed_finish(struct feed *feed, bool complete, struct error *err);
