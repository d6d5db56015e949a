/* Bounded strings, and making other people's text safe to show. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/error.h"

/* Copies what fits and always terminates. NULL copies as "". False if `from` was cut. */
bool text_copy(char *to, size_t size, const char *from);
#define TEXT_COPY(array, from) text_copy(array, sizeof(array), from)

/* Appends what fits to the string in `to`. */
void text_append(char *to, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);

/* Bytes in the valid UTF-8 character at `text`, or 0 if there is none. */
size_t text_character_length(const char *text);

/* Writes `from` as one harmless line: control characters, direction overrides and broken UTF-8
 * become \xHH. Four bytes per input byte always suffice; less cuts it. Returns `to`. */
char *text_escape(char *to, size_t size, const char *from);

/* The same into a temporary that lives until the end of the enclosing block. */
#define TEXT_ESCAPED(from) text_escape((char[1024]){0}, 1024, from)

/* "s" unless `count` is 1. */
const char *text_plural(size_t count);
