/* The description of a configuration key, shared by the key table and the code that walks it. */
#pragma once

#include <stddef.h>

enum setting_type {
    SETTING_SECTION,
    SETTING_LIST,
    SETTING_TEXT,    /* char[] */
    SETTING_CHOICE,  /* int */
    SETTING_FLAG,    /* bool */
    SETTING_INTEGER, /* int */
    SETTING_REAL,    /* double, as are the rest */
    SETTING_DURATION,
    SETTING_BYTES,
    SETTING_RATE,
};

/* A real number with this default takes the word too, and is then NAN. */
#define SETTING_AUTO "auto"

struct setting {
    const char *key; /* NULL ends a table */
    enum setting_type type;
    size_t offset; /* in the enclosing struct */
    size_t size;
    const char *fallback; /* NULL: zero */
    double min, max;
    const char *const *choices;  /* in enum order, ended by NULL */
    const struct setting *below; /* a section's table, or a list's one item */
    size_t count_offset;         /* of a list's size_t, in the enclosing struct */
};

/* Describes struct settings. */
extern const struct setting settings_root;
