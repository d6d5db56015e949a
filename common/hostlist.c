/* Counts the hosts of a list without spelling them out. */
#include "common/hostlist.h"

#include <stdlib.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
#define DIGITS_MAX 9

/* -1 if there is none. */
static int64_t take_number(const char **text)
{
    size_t width = strspn(*text, "0123456789");
    int64_t number = width > 0 && width <= DIGITS_MAX ? strtol(*text, NULL, 10) : -1;

    *text += width;
    return number;
}

/* From a `[` to past its `]`. This and the next return 0 for what they cannot count. */
static int64_t take_ranges(const char **text)
{
    int64_t count = 0;

    do {
        int64_t first;
        int64_t last;

        ++*text;
        first = last = take_number(text);
        if (**text == '-') {
            ++*text;
            last = take_number(text);
        }
        count += last - first + 1;
        if (first < 0 || last < first || count > INT32_MAX)
            return 0;
    } while (**text == ',');
    if (**text != ']')
        return 0;
    ++*text;
    return count;
}

/* One name, in which each pair of brackets multiplies the count. */
static int64_t take_name(const char **text)
{
    const char *start = *text;
    int64_t count = 1;

    *text += strspn(*text, NAME_CHARACTERS);
    while (**text == '[') {
        count *= take_ranges(text);
        if (count == 0 || count > INT32_MAX)
            return 0;
        *text += strspn(*text, NAME_CHARACTERS);
    }
    return *text > start ? count : 0;
}

bool hostlist_count(const char *text, uint32_t *count)
{
    int64_t total = 0;

    do {
        int64_t hosts = take_name(&text);

        total += hosts;
        if (hosts == 0 || total > INT32_MAX || (*text && *text != ','))
            return false;
    } while (*text++);
    *count = (uint32_t)total;
    return true;
}
