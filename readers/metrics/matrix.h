/* The JSON with which Prometheus answers a query for raw samples. */
#pragma once

#include "readers/metrics/scrape.h"

/* Adds the samples later than `after_ms`. An answer that may be partial sets scrape->cut. */
int matrix_read(const char *json, size_t length, int64_t after_ms, struct scrape *scrape,
                struct error *err);

/* Appends to `err` what a refusal gives as its cause, if it gives any. */
void matrix_append_error(const char *json, size_t length, struct error *err);
