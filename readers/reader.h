/* Reads any supported input, detecting its compression and format. */
#pragma once

#include "readers/options.h"

/* Streams every record of `path` ("-" is standard input) into `sink`. An error names the file,
 * line and cause; records may have been delivered before it, so a sink stages them. */
int reader_read_file(const char *path, const struct reader_options *options,
                     const struct record_sink *sink, struct reader_report *report,
                     struct error *err);

/* The same from a descriptor, which stays open; `name` stands for it in messages. A record is
 * delivered as soon as it is complete, so `fd` may be a pipe that never ends. Several threads
 * may read at once. */
int reader_read_fd(int fd, const char *name, const struct reader_options *options,
                   const struct record_sink *sink, struct reader_report *report, struct error *err);

/* The same from memory. */
int reader_read_memory(const void *bytes, size_t size, const char *name,
                       const struct reader_options *options, const struct record_sink *sink,
                       struct reader_report *report, struct error *err);

/* Reads each OST's stats below `root` ("/" on a server), wherever this Lustre keeps them; and
 * md_stats, space, pools and job_stats if the sink takes them. Reading job_stats can keep a server
 * busy for seconds, so offer to take them only now and then. Finding no stats is an error that
 * names the paths tried, except on a server that has only MDTs. */
int reader_read_lustre(const char *root, const struct reader_options *options,
                       const struct record_sink *sink, struct reader_report *report,
                       struct error *err);
