/* Numbers, as programs and spreadsheets write them. */
#pragma once

#include <stdbool.h>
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

/* Takes 1.5, 15e-1, 1,5, 1,234.5 and 1.234,5. 1,234 is ambiguous until a number has set
 * `decimal_comma`, and 1.234 from then on. */
enum number_status number_parse_real(const char *text, bool *decimal_comma, double *value);

/* Completes a sentence that starts with the text. */
const char *number_problem(enum number_status status);

/* Bytes in the blank, tab or no-break space at `text`; 0 if there is none. */
size_t number_space_length(const char *text);
