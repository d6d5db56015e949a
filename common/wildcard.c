/* Patterns for job names. */
#include "common/wildcard.h"

#include <string.h>

#include "common/text.h"

#define DIGITS "0123456789"

static bool is_regex_syntax(const char *pattern, const char *at)
{
    return *at == '[' || (*at == '^' && at == pattern) || (*at == '$' && !at[1]) ||
           (*at == '\\' && at[1] && strchr("dwsDWS", at[1]));
}

int wildcard_check(const char *pattern, struct error *err)
{
    int stars = 0;

    if (!*pattern)
        return error_set(err, "the pattern is empty");
    for (const char *at = pattern; *at; at++) {
        if (is_regex_syntax(pattern, at))
            return error_set(err,
                             "'%s' looks like a regular expression; here * is any text, ? one "
                             "character and # a number, and \\ makes the next sign literal",
                             pattern);
        stars += *at == '*';
        if (*at == '\\' && !*++at)
            return error_set(err, "'%s' ends in a lone backslash", pattern);
    }
    if (stars > WILDCARD_MAX_STARS)
        return error_set(err, "'%s' has more than %d stars", pattern, WILDCARD_MAX_STARS);
    return stars;
}

/* A byte of broken UTF-8 counts as a character. 0 at the end. */
static size_t character_length(const char *text)
{
    size_t length = (unsigned char)*text < 0x80 ? 0 : text_character_length(text);

    return length ? length : *text != '\0';
}

/* Moves both past the pattern's next element, which is no star, if the text starts with it. */
static bool step(const char **pattern, const char **text)
{
    const char *element = *pattern;
    size_t length;

    if (*element == '?') {
        length = character_length(*text);
    } else if (*element == '#') {
        length = strspn(*text, DIGITS);
    } else {
        element += element[0] == '\\' && element[1];
        length = *element && *element == **text;
    }
    if (length == 0)
        return false;
    *pattern = element + 1;
    *text += length;
    return true;
}

/* Only the latest star ever needs to grow: what stands before it has matched as early as it can. */
bool wildcard_match(const char *pattern, const char *text, struct wildcard_stars *stars)
{
    struct wildcard_stars found = {0};
    const char *after_star = NULL;

    while (*pattern || *text) {
        if (*pattern == '*') {
            if (found.count == WILDCARD_MAX_STARS)
                return false;
            found.spans[found.count++].start = text;
            after_star = ++pattern;
        } else if (!step(&pattern, &text)) {
            if (!after_star)
                return false;
            text = found.spans[found.count - 1].start + found.spans[found.count - 1].length;
            if (!*text)
                return false;
            text += character_length(text);
            found.spans[found.count - 1].length = text - found.spans[found.count - 1].start;
            pattern = after_star;
        }
    }
    if (stars)
        *stars = found;
    return true;
}

void wildcard_fill(char *to, size_t size, const char *pattern, const struct wildcard_stars *stars)
{
    size_t used = 0;
    size_t star = 0;

    for (; *pattern; pattern++) {
        const char *piece = pattern;
        size_t length = 1;

        if (*pattern == '*' && star < stars->count) {
            piece = stars->spans[star].start;
            length = stars->spans[star++].length;
        } else if (*pattern == '\\' && pattern[1]) {
            piece = ++pattern;
        }
        length = length < size - 1 - used ? length : size - 1 - used;
        memcpy(to + used, piece, length);
        used += length;
    }
    to[used] = '\0';
}
