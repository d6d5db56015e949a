/* Whole numbers, as programs and spreadsheets write them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum number_status {
    NUMBER_OK,
    NUMBER_MISSING,   /* empty, NULL, NaN and the like */
    NUMBER_ROUNDED,   /* 1.23E+12 */
    NUMBER_AMBIGUOUS, /* 1.000 */
    NUMBER_TOO_LARGE,
    NUMBER_INVALID,
};

/* Takes 1234567, 1234567.0, 1.234567E+06, 1,234,567, 1.234.567, 1 234 567 and 1'234'567. */
enum number_status number_parse(const char *text, uint64_t *value);

/* Completes a sentence that starts with the text. */
const char *number_problem(enum number_status status);

/* Bytes in the blank, tab or no-break space at `text`; 0 if there is none. */
size_t number_space_length(const char *text);
