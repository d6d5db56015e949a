/* The lines of one entry of job_stats. */
#include "readers/lustre/job_entry.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "readers/lustre/stats.h"

#define OPENING "- job_id:"

static const char *skip_blanks(const char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

bool job_entry_starts(const char *line)
{
    line = skip_blanks(line);
    return *line == '-' && strncmp(line, OPENING, strlen(OPENING)) == 0;
}

/* The byte that a leading \xHH stands for, or 0. */
static char escaped_byte(const char *text)
{
    if (text[0] != '\\' || text[1] != 'x' || !isxdigit((unsigned char)text[2]) ||
        !isxdigit((unsigned char)text[3]))
        return 0;
    return (char)strtol((char[]){text[2], text[3], '\0'}, NULL, 16);
}

int job_entry_open(struct job_entry *entry, const char *line, struct error *err)
{
    const char *id = skip_blanks(skip_blanks(line) + strlen(OPENING));
    const char *end = strchr(id, '\0');
    size_t length = 0;
    bool quoted;

    *entry = (struct job_entry){.id = ""};
    while (end > id && end[-1] == ' ')
        end--;
    quoted = end - id >= 2 && *id == '"' && end[-1] == '"';
    for (id += quoted, end -= quoted; id < end; length++) {
        char byte = (char)(quoted ? escaped_byte(id) : 0);

        if (length == JOB_ENTRY_ID_MAX)
            return error_set(err, "the job_id is longer than the limit of %d bytes",
                             JOB_ENTRY_ID_MAX);
        entry->id[length] = (char)(byte ? byte : *id);
        id += byte ? 4 : 1;
    }
    return 0;
}

/* Reads the number that follows `key`, which ends with its colon. */
static inline bool get_number(const char *text, const char *key, uint64_t *value)
{
    /* Every counter starts with "{ samples:", and that need not be searched for. */
    const char *at = strncmp(text, "{ ", 2) == 0 && strncmp(text + 2, key, strlen(key)) == 0
                         ? text + 2
                         : strstr(text, key);
    const char *first = at ? skip_blanks(at + strlen(key)) : "";

    *value = 0;
    for (at = first; *at >= '0' && *at <= '9'; at++)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, *at - '0', value))
            return false;
    return at > first && (*at == ',' || *at == ' ' || *at == '}');
}

static int add_bytes(struct job_entry *entry, const char *key, const char *values,
                     struct error *err)
{
    bool reads = *key == 'r';
    bool *seen = reads ? &entry->has_read : &entry->has_write;
    uint64_t largest;

    if (*seen)
        return error_set(err, "a second %s for one job_id", key);
    *seen = true;
    if (!get_number(values, "sum:", reads ? &entry->sample.read_bytes : &entry->sample.write_bytes))
        return error_set(err, "expected '%s: { samples: N, unit: bytes, min: N, max: N, sum: N }'",
                         key);
    if (get_number(values, "max:", &largest) && largest > entry->sample.largest_bytes)
        entry->sample.largest_bytes = largest;
    return 0;
}

/* Nearly all lines of a dump come here, and most count nothing. */
static int add_counter(struct job_entry *entry, const char *key, const char *values,
                       struct error *err)
{
    uint64_t samples;
    bool counts = get_number(values, "samples:", &samples);
    int operation = counts && samples > 0 ? operation_parse(key) : -1;

    entry->counters += counts;
    if (operation >= 0) {
        entry->sample.requests += samples;
        entry->sample.operations[operation] += samples;
    }
    if ((*key == 'r' && strcmp(key, "read_bytes") == 0) ||
        (*key == 'w' && strcmp(key, "write_bytes") == 0))
        return add_bytes(entry, key, values, err);
    return 0;
}

int job_entry_add_line(struct job_entry *entry, char *line, struct error *err)
{
    char *key = line + (skip_blanks(line) - line);
    char *end = strchr(key, ':');
    char *value;

    if (!end)
        return 0;
    value = end + (skip_blanks(end + 1) - end);
    while (end > key && end[-1] == ' ')
        end--;
    *end = '\0';
    if (*value == '{')
        return add_counter(entry, key, value, err);
    value[strcspn(value, " \t")] = '\0';
    if (strcmp(key, "snapshot_time") == 0)
        return stats_parse_time(key, value, "", &entry->sample.active_ms, err);
    if (strcmp(key, "start_time") == 0)
        return stats_parse_time(key, value, "", &entry->sample.made_ms, err);
    return 0;
}
