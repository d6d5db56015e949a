/* Patterns for job names: * is any text, ? one character, # a whole number, and \ takes the next
 * character literally. They stand in for regular expressions because slurmctld matches them under
 * its locks: no pattern costs more than its length times the text's, and none allocates. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/error.h"

#define WILDCARD_MAX_STARS 8

/* The text that each * stood for, in order. Each takes as little as it can. */
struct wildcard_stars {
    struct {
        const char *start;
        size_t length;
    } spans[WILDCARD_MAX_STARS];
    size_t count;
};

/* Returns the number of stars. Fails for a pattern that is empty, has too many stars, or seems to
 * be meant as a regular expression. */
int wildcard_check(const char *pattern, struct error *err);

/* Whether the whole of `text` matches. Safe for unchecked patterns too. `stars` may be NULL. */
bool wildcard_match(const char *pattern, const char *text, struct wildcard_stars *stars);

/* Writes what fits of `pattern`, with each * replaced by the next of `stars`. */
void wildcard_fill(char *to, size_t size, const char *pattern, const struct wildcard_stars *stars);
