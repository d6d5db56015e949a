/* The one rule for lines that are no data, whatever the format: what terminals, people and other
 * programs put around it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum non_data {
    NON_DATA_NONE,    /* it may be data */
    NON_DATA_BLANK,   /* blanks and delimiters, a table's ruler, or a fence of Markdown */
    NON_DATA_COMMENT, /* also root's bare prompt */
    NON_DATA_PROMPT,
    NON_DATA_MESSAGE, /* of sacct, pdsh, mysql and the like */
};

enum non_data non_data_kind(const char *line);

/* True for nearly all lines of counters, which then need not be searched. */
static inline bool non_data_ruled_out(const char *line, size_t length)
{
    if (*line >= '0' && *line <= '9')
        return line[length - 1] != ')';
    return *line == ' ' && line[length - 1] == '}';
}

/* The dashes below a table's header, or around it. */
bool non_data_is_ruler(const char *line);
