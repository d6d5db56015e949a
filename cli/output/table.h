/* A table for people: aligned, and no wider than TABLE_WIDTH. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define TABLE_WIDTH 100
#define TABLE_MAX_COLUMNS 96

/* Starts zeroed, but for `column_count` and `wide`. */
struct table {
    size_t column_count;
    bool wide; /* nothing is cut, wrapped or left out */
    struct table_column {
        size_t width;
        bool numeric;
        bool hidden;
        bool dispensable; /* is left out before any other with values */
        bool has_values;
        bool hidden_as_empty;
    } columns[TABLE_MAX_COLUMNS];
    size_t left_out; /* columns that table_fit has hidden */
};

/* Widens the columns for a row, whose cells are harmless text. */
void table_measure(struct table *table, char *const *row, bool is_header);

/* Narrows the table until a line fits. Columns without a value go first. Text in the last one is
 * wrapped, other text is cut and ends in + as in Slurm's tables, and then columns are left out: the
 * dispensable ones, then from the right. Returns whether other columns are shown than before. */
bool table_fit(struct table *table);

void table_print_row(const struct table *table, char *const *row);
