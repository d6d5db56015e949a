/* slurm.conf's global settings. */
#include "readers/slurm/slurm_conf.h"

#include <ctype.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/array.h"
#include "common/text.h"

#define BLANKS " \t\r\n"

struct entry {
    char *key;
    char *value;
};

struct slurm_conf {
    struct entry *entries;
    size_t count, capacity;
    size_t bytes; /* read so far, from all files */
    const char *path;
};

/* A line with its comment removed and its continuations joined. */
struct line {
    char *text;
    size_t capacity;
    size_t number;
};

static int read_file(struct slurm_conf *conf, const char *path, int depth, struct error *err);

const char *slurm_conf_value(const struct slurm_conf *conf, const char *key)
{
    for (size_t i = conf->count; i-- > 0;)
        if (strcasecmp(conf->entries[i].key, key) == 0)
            return conf->entries[i].value;
    return "";
}

/* Returns 1 for a line, 0 at the end of the file, or -1. */
static int next_line(struct slurm_conf *conf, FILE *file, struct line *line, struct error *err)
{
    size_t used = 0;
    bool in_comment = false;
    int c;

    line->number++;
    for (;;) {
        if (ARRAY_RESERVE(line->text, line->capacity, used + 2) < 0)
            return error_no_memory(err);
        if (++conf->bytes > SLURM_CONF_MAX_BYTES)
            return error_set(err, "over %d MiB in all", SLURM_CONF_MAX_BYTES >> 20);
        if ((c = getc(file)) != '\n' && c != EOF) {
            if (c == '#' && !in_comment && used > 0 && line->text[used - 1] == '\\')
                line->text[used - 1] = '#';
            else if (!(in_comment = in_comment || c == '#'))
                line->text[used++] = (char)c;
            continue;
        }
        while (used > 0 && isspace((unsigned char)line->text[used - 1]))
            used--;
        if (c == EOF || used == 0 || line->text[used - 1] != '\\')
            break;
        used--;
        line->number++;
        in_comment = false;
    }
    line->text[used] = '\0';
    return ferror(file) ? error_errno(err, "cannot read") : c != EOF || used > 0;
}

/* A relative name is taken from the main file's folder, and %c stands for the cluster's name. */
static void include_path(const struct slurm_conf *conf, const char *name, char path[PATH_MAX])
{
    const char *slash = strrchr(conf->path, '/');

    snprintf(path, PATH_MAX, "%.*s", slash && *name != '/' ? (int)(slash - conf->path + 1) : 0,
             conf->path);
    for (; *name; name++) {
        if (name[0] == '%' && name[1] == 'c') {
            for (const char *c = slurm_conf_value(conf, "ClusterName"); *c; c++)
                text_append(path, PATH_MAX, "%c", tolower((unsigned char)*c));
            name++;
        } else {
            text_append(path, PATH_MAX, "%c", *name);
        }
    }
}

static int include(struct slurm_conf *conf, const char *name, int depth, struct error *err)
{
    char path[PATH_MAX];
    glob_t found;
    int status = 0;

    if (depth >= SLURM_CONF_MAX_DEPTH)
        return error_set(err, "Include is nested over %d deep", SLURM_CONF_MAX_DEPTH);
    include_path(conf, name, path);
    if (glob(path, GLOB_NOCHECK, NULL, &found) != 0)
        return error_no_memory(err);
    for (size_t i = 0; status == 0 && i < found.gl_pathc; i++)
        status = read_file(conf, found.gl_pathv[i], depth + 1, err);
    globfree(&found);
    return status;
}

static int add_entry(struct slurm_conf *conf, const char *key, size_t key_length, const char *value,
                     size_t value_length, struct error *err)
{
    struct entry *entry;

    if (ARRAY_RESERVE(conf->entries, conf->capacity, conf->count + 1) < 0)
        return error_no_memory(err);
    entry = &conf->entries[conf->count++];
    *entry = (struct entry){strndup(key, key_length), strndup(value, value_length)};
    return entry->key && entry->value ? 0 : error_no_memory(err);
}

static bool describes_nodes(const char *text)
{
    static const char *const starts[] = {"NodeName", "PartitionName", "NodeSet", "DownNodes",
                                         "FrontendName"};

    for (size_t i = 0; i < ARRAY_LENGTH(starts); i++)
        if (strncasecmp(text, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static int take_line(struct slurm_conf *conf, const char *text, int depth, struct error *err)
{
    text += strspn(text, BLANKS);
    if (strncasecmp(text, "include", 7) == 0 && isblank((unsigned char)text[7]))
        return include(conf, text + 7 + strspn(text + 7, BLANKS), depth, err);
    while (*text && !describes_nodes(text)) {
        size_t key_length = strcspn(text, "=" BLANKS), length;
        const char *value = text + key_length + strspn(text + key_length, BLANKS);
        bool quoted;

        if (*value++ != '=')
            return error_set(err, "'%.60s' is not Key=Value", text);
        value += strspn(value, BLANKS);
        quoted = *value == '"';
        value += quoted;
        length = strcspn(value, quoted ? "\"" : BLANKS);
        if (add_entry(conf, text, key_length, value, length, err) < 0)
            return -1;
        text = value + length + strspn(value + length, "\"" BLANKS);
    }
    return 0;
}

static int read_file(struct slurm_conf *conf, const char *path, int depth, struct error *err)
{
    FILE *file = fopen(path, "re");
    struct line line = {0};
    int status;

    if (!file)
        return error_errno(err, "cannot read %s", path);
    while ((status = next_line(conf, file, &line, err)) > 0)
        if ((status = take_line(conf, line.text, depth, err)) < 0)
            break;
    if (status < 0)
        error_format_prefix(err, "%s:%zu", path, line.number);
    free(line.text);
    fclose(file);
    return status;
}

struct slurm_conf *slurm_conf_read(const char *path, struct error *err)
{
    struct slurm_conf *conf = calloc(1, sizeof *conf);

    if (!conf) {
        error_format(err, "out of memory");
        return NULL;
    }
    conf->path = path;
    if (read_file(conf, path, 0, err) == 0)
        return conf;
    slurm_conf_destroy(conf);
    return NULL;
}

void slurm_conf_destroy(struct slurm_conf *conf)
{
    for (size_t i = 0; conf && i < conf->count; i++) {
        free(conf->entries[i].key);
        free(conf->entries[i].value);
    }
    if (conf)
        free(conf->entries);
    free(conf);
}
