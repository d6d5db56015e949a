/* sacct's default layout: columns of fixed width, which the dashes below the header give. */
#pragma once

#include "readers/io/table.h"

struct sacct_fixed {
    struct {
        char name[32];
        size_t start, end;
    } columns[TABLE_COLUMNS_MAX];
    char *text; /* the last row, with TABLE_SEPARATOR between its fields */
    size_t capacity;
};

/* Takes the current line as the header, and reads the dashes. */
int sacct_fixed_open(struct sacct_fixed *fixed, const struct input_table *table,
                     struct lines *lines, struct error *err);

/* Sets fixed->text from the current line. Refuses a row in which sacct cut a value that matters. */
int sacct_fixed_split(struct sacct_fixed *fixed, const struct input_table *table,
                      const struct lines *lines, struct error *err);
