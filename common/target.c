/* Storage targets' names. */
#include "common/target.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/text.h"

/* The index in "-OSTxxxx" or "-OSTxxxx_UUID", or -1. */
static int ost_index(const char *suffix)
{
    size_t digits;

    if (strncasecmp(suffix, "-OST", 4) != 0)
        return -1;
    suffix += 4;
    digits = strspn(suffix, "0123456789abcdefABCDEF");
    if (digits < 1 || digits > 4 || (suffix[digits] && strcasecmp(suffix + digits, "_UUID") != 0))
        return -1;
    return (int)strtol(suffix, NULL, 16);
}

void target_of_ost(struct target_name *target, const char *filesystem, int index)
{
    TEXT_COPY(target->filesystem, filesystem);
    target->index = index;
    snprintf(target->name, sizeof target->name, "%s-OST%04x", target->filesystem, (unsigned)index);
}

bool target_parse(struct target_name *target, const char *text)
{
    const char *dash = strrchr(text, '-'), *slash = strchr(text, '/');
    char filesystem[FILESYSTEM_NAME_SIZE];

    if (!*text || !TEXT_COPY(target->name, text))
        return false;
    for (const char *c = text; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("_.:-", *c) && c != slash)
            return false;
    target->index = -1;
    if (slash) {
        size_t length = slash - text;

        if (length == 0 || length >= sizeof target->filesystem || !slash[1])
            return false;
        text_copy(target->filesystem, length + 1, text);
        return true;
    }
    target->index = dash && dash > text ? ost_index(dash) : -1;
    if (target->index < 0)
        return TEXT_COPY(target->filesystem, "default");
    if ((size_t)(dash - text) >= sizeof target->filesystem)
        return false;
    text_copy(filesystem, dash - text + 1, text);
    target_of_ost(target, filesystem, target->index);
    return true;
}

bool target_parse_mdt(struct target_name *target, const char *text)
{
    char as_ost[TARGET_NAME_SIZE];
    char *dash = TEXT_COPY(as_ost, text) ? strrchr(as_ost, '-') : NULL;

    if (!dash || strncasecmp(dash, "-MDT", 4) != 0)
        return false;
    dash[1] = 'O';
    dash[2] = 'S';
    if (!target_parse(target, as_ost) || target->index < 0)
        return false;
    snprintf(target->name, sizeof target->name, "%s-MDT%04x", target->filesystem,
             (unsigned)target->index);
    return true;
}
