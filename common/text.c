/* Bounded strings, and making other people's text safe to show. */
#include "common/text.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

bool text_copy(char *to, size_t size, const char *from)
{
    size_t length;

    if (!from)
        from = "";
    length = strnlen(from, size - 1);
    memcpy(to, from, length);
    to[length] = '\0';
    return from[length] == '\0';
}

void text_append(char *to, size_t size, const char *format, ...)
{
    size_t used = strlen(to);
    va_list args;

    va_start(args, format);
    vsnprintf(to + used, size - used, format, args);
    va_end(args);
}

static size_t decode(const char *text, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *byte = (const unsigned char *)text;
    size_t length = byte[0] >= 0xf0 ? 4 : byte[0] >= 0xe0 ? 3 : 2;

    *code = byte[0];
    if (byte[0] < 0x80)
        return byte[0] != 0;
    if (byte[0] < 0xc0 || byte[0] > 0xf4)
        return 0;
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((byte[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (byte[i] & 0x3f);
    }
    if (*code < least[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
        return 0;
    return length;
}

size_t text_character_length(const char *text)
{
    uint32_t code;

    return decode(text, &code);
}

static bool control_edits_terminal(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

char *text_escape(char *to, size_t size, const char *from)
{
    size_t used = 0;

    while (from && *from) {
        uint32_t code;
        size_t length = decode(from, &code);
        bool plain = length > 0 && !control_edits_terminal(code);
        size_t width = plain ? length : 4;

        if (used + width >= size)
            break;
        if (plain)
            memcpy(to + used, from, length);
        else
            snprintf(to + used, size - used, "\\x%02x", (unsigned char)*from);
        used += width;
        from += plain ? length : 1;
    }
    to[used] = '\0';
    return to;
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}
