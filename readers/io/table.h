/* Delimited text: finding the header, its delimiter and its columns, and splitting rows. */
#pragma once

#include "readers/format.h"

#define TABLE_COLUMNS_MAX 256 /* sacct -o ALL has about 120 */
#define TABLE_ROLES_MAX 32
#define TABLE_DELIMITER_MAX 15
#define TABLE_SEPARATOR "\x1f"
#define TABLE_NO_ROLE (-1)

/* A header that a format knows, in lower case and without punctuation. Where several have one
 * role, the earlier is preferred. A NULL name ends a list. */
struct table_name {
    const char *name;
    int role;
};

struct input_table {
    char delimiter[TABLE_DELIMITER_MAX + 1];
    size_t delimiter_length;
    bool quoted;  /* CSV's quoting applies; sacct itself quotes nothing */
    bool padded;  /* the header has blanks around its names */
    bool aligned; /* blanks part the columns; rows go through table_part_words first */
    int column_count;
    int named_count;   /* without the unnamed columns at the end, as of sacct -p */
    int known_count;   /* roles found */
    int repeated_role; /* one that two columns of the same name claim, or TABLE_NO_ROLE */
    int role_of[TABLE_COLUMNS_MAX];
    int column_of[TABLE_ROLES_MAX]; /* -1 where there is none */
};

/* Reads `line` as a header, with the delimiter that shows the most known names. Returns how many
 * that is. */
int table_match(struct input_table *table, const struct reading *reading,
                const struct table_name *names, const char *line);

/* Reads the header from the input or from --columns. Returns 1, 0 if there is no row, or -1. */
int table_open(struct input_table *table, struct reading *reading, const struct table_name *names,
               struct error *err);

/* Puts a single TABLE_SEPARATOR between the words of `line`, and drops other blanks. */
void table_part_words(char *line);

/* Whether `line` has nothing but delimiters and blanks, or ends a block pasted from Markdown. */
bool table_is_blank(const struct input_table *table, const char *line);

/* The number of fields in `line`. */
int table_count(const struct input_table *table, const char *line);

/* Cuts `line` into `fields`, of which there are column_count, and returns how many it had; those
 * that it lacks are "". Column `wide` also takes the `surplus` delimiters that follow it. */
int table_split(const struct input_table *table, char *line, int wide, int surplus, char **fields);

/* The same with no wide column, and each field trimmed. */
int table_split_trimmed(const struct input_table *table, char *line, char **fields);

/* Cuts the blanks off both ends. */
char *table_trim(char *field);
