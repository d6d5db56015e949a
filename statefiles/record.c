/* A struct as one line of text. */
#include "statefiles/record.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "common/units.h"

#define MAX_VALUE_BYTES 4096

static void print_text(FILE *out, const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c < ' ' || *c >= 0x7f || *c == '%')
            fprintf(out, "%%%02x", *c);
        else
            fputc(*c, out);
    }
}

static void print_choice(FILE *out, const struct field *field, const char *value)
{
    const char *const *name = (const char *const *)field->detail + *(const int *)value;
    const char *word = field->word_offset && !name[1] ? value + field->word_offset : "";

    print_text(out, *word ? word : *name);
}

static void print_value(FILE *out, const struct field *field, const char *value)
{
    switch (field->type) {
    case FIELD_TEXT:
        print_text(out, value);
        break;
    case FIELD_FLAG:
        fputc(*(const bool *)value ? '1' : '0', out);
        break;
    case FIELD_INT:
        fprintf(out, "%d", *(const int *)value);
        break;
    case FIELD_U32:
        fprintf(out, "%" PRIu32, *(const uint32_t *)value);
        break;
    case FIELD_U64:
        fprintf(out, "%" PRIu64, *(const uint64_t *)value);
        break;
    case FIELD_CHOICE:
        print_choice(out, field, value);
        break;
    default:
        fputs(units_exact(*(const double *)value).text, out);
    }
}

static void print_fields(FILE *out, const struct field *fields, const char *object)
{
    for (const struct field *field = fields; field->key; field++) {
        if (field->type == FIELD_STRUCT) {
            print_fields(out, field->detail, object + field->offset);
        } else {
            fprintf(out, "\t%s=", field->key);
            print_value(out, field, object + field->offset);
        }
    }
}

void record_print(FILE *out, const char *tag, const struct field *fields, const void *object)
{
    fputs(tag, out);
    print_fields(out, fields, object);
}

void record_print_line(FILE *out, const char *tag, const struct field *fields, const void *object)
{
    record_print(out, tag, fields, object);
    fputc('\n', out);
}

char *record_encode(const char *tag, const struct field *fields, const void *object)
{
    char *line = NULL;
    size_t length;
    FILE *out = open_memstream(&line, &length);
    bool failed;

    if (!out)
        return NULL;
    record_print(out, tag, fields, object);
    failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return line;
    free(line);
    return NULL;
}

bool record_has_tag(const char *line, const char *tag)
{
    size_t length = strcspn(line, "\t");

    return length == strlen(tag) && memcmp(line, tag, length) == 0;
}

/* Finds the field and moves `object` to its value. */
static const struct field *find(const struct field *fields, const char *key, char **object)
{
    for (const struct field *field = fields; field->key; field++) {
        char *value = *object + field->offset;
        const struct field *found = field;

        if (field->type == FIELD_STRUCT)
            found = find(field->detail, key, &value);
        else if (strcmp(field->key, key) != 0)
            found = NULL;
        if (found) {
            *object = value;
            return found;
        }
    }
    return NULL;
}

static bool parse_text(char *to, size_t size, const char *text)
{
    size_t used = 0;

    while (*text && used + 1 < size) {
        if (*text != '%') {
            to[used++] = *text++;
        } else if (isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            to[used++] = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 3;
        } else {
            break;
        }
    }
    to[used] = '\0';
    return !*text;
}

static bool parse_whole(enum field_type type, char *value, const char *text)
{
    uint64_t count;

    if (!units_parse_count(text, &count))
        return false;
    if (type == FIELD_FLAG && count <= 1)
        *(bool *)value = count;
    else if (type == FIELD_INT && count <= INT_MAX)
        *(int *)value = (int)count;
    else if (type == FIELD_U32 && count <= UINT32_MAX)
        *(uint32_t *)value = (uint32_t)count;
    else if (type == FIELD_U64)
        *(uint64_t *)value = count;
    else
        return false;
    return true;
}

static void parse_choice(const struct field *field, char *value, const char *text)
{
    const char *const *names = field->detail;
    int index = 0;

    while (names[index] && strcmp(names[index], text) != 0)
        index++;
    if (names[index]) {
        *(int *)value = index;
    } else if (field->word_offset) {
        *(int *)value = index - 1;
        parse_text(value + field->word_offset, RECORD_WORD_SIZE, text);
    }
}

static bool parse_value(const struct field *field, char *value, const char *text)
{
    switch (field->type) {
    case FIELD_TEXT:
        return parse_text(value, field->size, text);
    case FIELD_REAL:
        *(double *)value = NAN;
        return strcmp(text, "-") == 0 || units_parse_real(text, (double *)value);
    case FIELD_CHOICE:
        parse_choice(field, value, text);
        return true;
    default:
        return parse_whole(field->type, value, text);
    }
}

int record_parse(const char *line, const struct field *fields, void *object, struct error *err)
{
    while ((line = strchr(line, '\t'))) {
        size_t length = strcspn(++line, "\t");
        char pair[MAX_VALUE_BYTES];
        char *text, *value = object;
        const struct field *field;

        if (length >= sizeof pair)
            return error_set(err, "a field is longer than %d bytes", MAX_VALUE_BYTES);
        text_copy(pair, length + 1, line);
        if (!(text = strchr(pair, '=')))
            return error_set(err, "'%.60s' is not KEY=VALUE", pair);
        *text++ = '\0';
        field = find(fields, pair, &value);
        if (field && !parse_value(field, value, text))
            return error_set(err, "'%.60s' is not a valid %s", text, field->key);
    }
    return 0;
}
