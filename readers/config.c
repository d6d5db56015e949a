/* The YAML configuration. Keys and ranges are common/settings_keys.c's; this adds the lines. */
#include "readers/config.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <yaml.h>

#include "common/array.h"
#include "common/diag.h"
#include "common/state.h"
#include "common/text.h"
#include "readers/config_usable.h"
#include "readers/io/zone.h"

#define MAX_FILE_BYTES (1 << 20)

struct seen_key {
    char key[SETTINGS_KEY_SIZE];
    size_t line;
};

/* Follows the parser's events and stops at the first that the key table has no place for, so
 * nesting can go no deeper than the table does. */
struct walk {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *path;
    bool thorough;
    const unsigned char *text;
    size_t line; /* to blame */
    struct settings *settings;
    struct seen_key *seen;
    size_t seen_count, seen_capacity;
    struct error *err;
};

static int read_node(struct walk *walk, const char *key);

static int syntax_error(struct walk *walk)
{
    const yaml_parser_t *parser = &walk->parser;

    walk->line = parser->problem_mark.line + 1;
    if (parser->error == YAML_READER_ERROR)
        for (size_t i = 0; i < parser->problem_offset; i++)
            walk->line += walk->text[i] == '\n';
    if (!parser->problem)
        return error_no_memory(walk->err);
    return error_set(
        walk->err, "not valid YAML: %s%s", parser->problem,
        strstr(parser->problem, "cannot start any token") ? " (indent with spaces, not tabs)" : "");
}

static int advance(struct walk *walk)
{
    yaml_event_delete(&walk->event);
    if (!yaml_parser_parse(&walk->parser, &walk->event))
        return syntax_error(walk);
    walk->line = walk->event.start_mark.line + 1;
    if (walk->event.type == YAML_ALIAS_EVENT)
        return error_set(walk->err, "aliases are not supported: write the value out");
    if (walk->event.type == YAML_SCALAR_EVENT &&
        memchr(walk->event.data.scalar.value, '\0', walk->event.data.scalar.length))
        return error_set(walk->err, "text may not hold a NUL character");
    return 0;
}

static const char *scalar(const struct walk *walk)
{
    return walk->event.type == YAML_SCALAR_EVENT ? (char *)walk->event.data.scalar.value : NULL;
}

static bool is_null(const struct walk *walk)
{
    const char *text = scalar(walk);

    return text && walk->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           (!*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0);
}

static size_t line_of(const struct walk *walk, const char *key)
{
    for (size_t i = 0; i < walk->seen_count; i++)
        if (strcasecmp(walk->seen[i].key, key) == 0)
            return walk->seen[i].line;
    return 0;
}

/* Forms the key `word` below `parent`, and notes that it stands on the current line. */
static int enter(struct walk *walk, const char *parent, const char *word, char *key)
{
    snprintf(key, SETTINGS_KEY_SIZE, "%.150s%s%.100s", parent, *parent ? "." : "",
             *word ? word : " ");
    if (settings_shape(key, walk->err) == SETTINGS_UNKNOWN)
        return -1;
    if (line_of(walk, key))
        return error_set(walk->err, "%s is set on line %zu already", key, line_of(walk, key));
    if (ARRAY_RESERVE(walk->seen, walk->seen_capacity, walk->seen_count + 1) < 0)
        return error_no_memory(walk->err);
    TEXT_COPY(walk->seen[walk->seen_count].key, key);
    walk->seen[walk->seen_count++].line = walk->line;
    return 0;
}

static int read_mapping(struct walk *walk, const char *parent)
{
    char key[SETTINGS_KEY_SIZE];

    while (advance(walk) == 0) {
        if (walk->event.type == YAML_MAPPING_END_EVENT)
            return 0;
        if (!scalar(walk))
            return error_set(walk->err, "a key must be plain text");
        if (enter(walk, parent, scalar(walk), key) < 0 || advance(walk) < 0 ||
            read_node(walk, key) < 0)
            break;
    }
    return -1;
}

static int read_item(struct walk *walk, const char *list, size_t index)
{
    char key[SETTINGS_KEY_SIZE], word[24];

    snprintf(word, sizeof word, "%zu", index);
    if (is_null(walk))
        return error_set(walk->err, "%s has an empty item", list);
    return enter(walk, list, word, key) < 0 ? -1 : read_node(walk, key);
}

static int read_sequence(struct walk *walk, const char *list)
{
    for (size_t index = 0; advance(walk) == 0; index++) {
        if (walk->event.type == YAML_SEQUENCE_END_EVENT)
            return 0;
        if (read_item(walk, list, index) < 0)
            break;
    }
    return -1;
}

static int read_value(struct walk *walk, const char *key, const char *text)
{
    if (settings_set(walk->settings, key, text, walk->err) < 0)
        return -1;
    if (strcasecmp(key, "history.timezone") == 0 && zone_check(text, walk->err) < 0)
        return error_prefix(walk->err, "%s", key);
    if (walk->thorough && config_may_mean_minutes(key, text))
        diag_warning("%s:%zu: %s has no unit, so it is %s seconds, not minutes as in Slurm; write "
                     "%ss or %sm",
                     walk->path, walk->line, key, text, text, text);
    return 0;
}

static int read_node(struct walk *walk, const char *key)
{
    enum settings_shape shape = settings_shape(key, NULL);
    const char *name = *key ? key : "the file";

    if (shape == SETTINGS_VALUE && is_null(walk))
        return error_set(walk->err, "%s has no value", key);
    if (shape == SETTINGS_VALUE && !scalar(walk))
        return error_set(walk->err, "%s takes a single value", key);
    if (shape == SETTINGS_VALUE)
        return read_value(walk, key, scalar(walk));
    if (is_null(walk))
        return 0; /* everything below it is commented out */
    if (shape == SETTINGS_LIST && walk->event.type != YAML_SEQUENCE_START_EVENT)
        return error_set(walk->err, "%s takes a list: start each item with '- '", key);
    if (shape == SETTINGS_LIST)
        return read_sequence(walk, key);
    if (walk->event.type != YAML_MAPPING_START_EVENT)
        return error_set(walk->err, "%s takes 'key: value' lines", name);
    return read_mapping(walk, key);
}

static int read_stream(struct walk *walk)
{
    char key[SETTINGS_KEY_SIZE];

    do {
        if (advance(walk) < 0)
            return -1;
        if (walk->event.type == YAML_DOCUMENT_START_EVENT &&
            (advance(walk) < 0 || read_node(walk, "") < 0))
            return -1;
    } while (walk->event.type != YAML_STREAM_END_EVENT);
    if (settings_check(walk->settings, key, walk->err) == 0 &&
        (!walk->thorough || config_check_usable(walk->settings, key, walk->err) == 0))
        return 0;
    walk->line = line_of(walk, key) ? line_of(walk, key) : 1;
    return error_prefix(walk->err, "%s", key);
}

static struct settings *parse(const char *path, bool thorough, const unsigned char *text,
                              size_t length, struct error *err)
{
    struct walk walk = {.path = path,
                        .thorough = thorough,
                        .text = text,
                        .settings = settings_create(),
                        .err = err};

    if (!walk.settings || !yaml_parser_initialize(&walk.parser)) {
        free(walk.settings);
        error_format(err, "out of memory");
        return NULL;
    }
    yaml_parser_set_input_string(&walk.parser, text, length);
    if (read_stream(&walk) < 0) {
        error_format_prefix(err, "%s:%zu", path, walk.line);
        free(walk.settings);
        walk.settings = NULL;
    }
    yaml_event_delete(&walk.event);
    yaml_parser_delete(&walk.parser);
    free(walk.seen);
    return walk.settings;
}

struct settings *config_read(const char *path, bool thorough, struct error *err)
{
    unsigned char *text = malloc(MAX_FILE_BYTES + 1);
    FILE *file = text ? fopen(path, "re") : NULL;
    size_t length = file ? fread(text, 1, MAX_FILE_BYTES + 1, file) : 0;
    struct settings *settings = NULL;

    if (!file || ferror(file))
        error_format_errno(err, "cannot read %s", path);
    else if (length > MAX_FILE_BYTES)
        error_format(err, "%s: a configuration may be 1 MiB at most", path);
    else
        settings = parse(path, thorough, text, length, err);
    if (!settings && err && length > 0 && memmem(text, length, "\xc2\xa0", 2))
        text_append(err->text, sizeof err->text,
                    "; the file has a no-break space, which YAML does not take for a blank");
    if (file)
        fclose(file);
    free(text);
    return settings;
}

int config_open(struct config *config, const char *path, const char *state_dir, struct error *err)
{
    config->state_dir = state_dir ? state_dir : state_default_dir();
    if (!*config->state_dir || strlen(config->state_dir) > STATE_DIR_MAX)
        return error_set(err, "the state folder's path must have 1 to %d bytes", STATE_DIR_MAX);
    if (!path && strcmp(config->state_dir, IOGATE_DEFAULT_STATE) == 0 &&
        (access(IOGATE_DEFAULT_CONFIG, F_OK) == 0 || errno != ENOENT))
        path = IOGATE_DEFAULT_CONFIG;
    config->path = path;
    config->settings = path ? config_read(path, false, err) : settings_create();
    if (!config->settings)
        return path ? -1 : error_no_memory(err);
    return 0;
}
