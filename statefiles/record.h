/* A struct as one line of text: TAG, then tab-separated KEY=VALUE with %XX escapes. A reader skips
 * keys and names of choices that it does not know and leaves missing fields alone, so adding either
 * needs no new format version, and a file can pass between hosts of any architecture. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "common/array.h"
#include "common/error.h"

enum field_type {
    FIELD_TEXT,   /* char[] */
    FIELD_FLAG,   /* bool */
    FIELD_INT,    /* int, not negative */
    FIELD_U32,    /* uint32_t */
    FIELD_U64,    /* uint64_t */
    FIELD_REAL,   /* double; NAN is kept */
    FIELD_CHOICE, /* int, stored by name */
    FIELD_STRUCT, /* its fields join the line; their keys must not clash */
};

struct field {
    const char *key; /* NULL ends a table */
    enum field_type type;
    size_t offset;
    size_t size;
    const void *detail; /* a choice's names, ended by NULL, or a struct's table */
    size_t word_offset; /* see FIELD_OPEN_CHOICE */
};

#define RECORD_WORD_SIZE 24

/* clang-format off */
#define FIELD_AS(name, kind, owner, member, more) \
    {name, FIELD_##kind, offsetof(struct owner, member), MEMBER_SIZE(struct owner, member), more, 0}
#define FIELD(kind, owner, member) FIELD_AS(#member, kind, owner, member, NULL)
/* A choice whose last name stands for all that a later release may add. Such a name is kept in
 * MEMBER_word, a char[RECORD_WORD_SIZE] after the member, and is written back. */
#define FIELD_OPEN_CHOICE(owner, member, names) \
    {#member, FIELD_CHOICE, offsetof(struct owner, member), sizeof(int), names, \
     offsetof(struct owner, member##_word) - offsetof(struct owner, member)}
/* clang-format on */

/* Writes the line without a newline. */
void record_print(FILE *out, const char *tag, const struct field *fields, const void *object);

/* The same with one. */
void record_print_line(FILE *out, const char *tag, const struct field *fields, const void *object);

/* The same without one, as a string to free. NULL when memory runs out. */
char *record_encode(const char *tag, const struct field *fields, const void *object);

bool record_has_tag(const char *line, const char *tag);

int record_parse(const char *line, const struct field *fields, void *object, struct error *err);
