/* A generated site: a job log and the traffic of one file system, with the truth about both.
 * The same options give the same site. Memory grows with the OSTs and the applications, not with
 * the duration. */
#pragma once

#include "simulator/logs/site_types.h"

/* Five days of 32 OSTs at 5 s, with 12 heavy and 300 light applications. */
struct site_options site_defaults(void);

/* Fails, naming the option, for options that make no site. */
int site_check(const struct site_options *options, struct error *err);

/* Draws the applications. Keeps no pointer into `options`. */
struct site *site_create(const struct site_options *options, struct error *err);

/* Accepts NULL. */
void site_destroy(struct site *site);

const struct site_app *site_apps(const struct site *site, size_t *count);

/* Streams the whole history: every OST's counters at every step, in order of time, and each job
 * once, finished, in no particular order. Every call streams the same records. */
int site_stream(const struct site *site, const struct record_sink *sink, struct error *err);

/* The kind's name in truth.json. */
const char *site_kind_name(enum site_kind kind);
