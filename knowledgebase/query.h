/* Read-only SQL over the documented views. */
#pragma once

#include <stdint.h>

#include "knowledgebase/kb.h"

#define KB_QUERY_MAX_COLUMNS 48

enum kb_cell_type {
    KB_NULL,
    KB_INTEGER,
    KB_REAL,
    KB_TEXT
};

/* A set of OSTs comes as the text of its indices. */
struct kb_cell {
    enum kb_cell_type type;
    int64_t integer;
    double real;
    const char *text;
};

struct kb_query_sink {
    void *arg;
    void (*columns)(void *arg, const char *const *names, size_t count); /* once, first */
    void (*cell)(void *arg, const struct kb_cell *cell);                /* row by row */
};

/* Runs one SELECT, and refuses anything else. `traffic` is a second handle, through which the
 * functions traffic_read and traffic_written read while the statement runs. */
int kb_query(struct kb *kb, struct kb *traffic, const char *sql, const struct kb_query_sink *sink,
             struct error *err);
