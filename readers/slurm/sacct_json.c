/* The output of sacct --json, Slurm 21.08 to 24.11. A year of it fills gigabytes, so this cuts the
 * document into its jobs, and jansson reads each. */
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "readers/slurm/sacct_job.h"
#include "readers/slurm/tres.h"

#define DEPTH_MAX 64
#define ITEM_DEPTH 3                 /* the document, its list, an item */
#define USAGE_DEPTH (ITEM_DEPTH + 3) /* its steps, a step, its tres */
#define KEY_SIZE 16
#define NO_VAL 4294967294.0

struct splitter {
    struct reading *reading;
    size_t line;
    int depth;
    bool in_string;
    bool escaped;
    char key[KEY_SIZE]; /* the last string, cut short */
    size_t key_length;
    char list[KEY_SIZE]; /* the document's member that is being read */
    bool has_jobs;
    bool in_steps;
    size_t usage_at;  /* where a step's tres starts in `item`, while that is read; else 0 */
    double totals[2]; /* bytes read and written, over the job's steps so far */
    char *item;       /* without its steps */
    size_t length;
    size_t capacity;
    size_t item_line;
    char outside[256]; /* the start of a line behind the document */
    size_t outside_length;
};

/* The member at a path such as "time.limit", or NULL. */
static const json_t *member(const json_t *value, const char *path)
{
    char key[32];

    for (size_t length; value && *path; path += length + (path[length] == '.')) {
        length = strcspn(path, ".");
        text_copy(key, length + 1, path);
        value = json_object_get(value, key);
    }
    return value;
}

static const char *text_at(const json_t *job, const char *path)
{
    const json_t *value = member(job, path);
    const char *text = json_string_value(json_is_array(value) ? json_array_get(value, 0) : value);

    return text ? text : "";
}

/* -1 where there is none. From 23.02 many numbers are objects. */
static double number_at(const json_t *job, const char *path)
{
    const json_t *value = member(job, path);

    if (json_is_false(member(value, "set")) || json_is_true(member(value, "infinite")))
        return -1;
    if (json_is_object(value))
        value = member(value, "number");
    return json_is_number(value) && json_number_value(value) < NO_VAL ? json_number_value(value)
                                                                      : -1;
}

/* From 23.11 a state is a list: the state itself, then flags. That of a run which ended by a
 * requeue or a resize is PENDING, and a flag has the word that sacct prints elsewhere. */
static const char *state_of(const json_t *job)
{
    const json_t *flags = member(job, "state.current");
    const char *state = text_at(job, "state.current");
    bool ended = (strcmp(state, "PENDING") == 0 || strcmp(state, "RUNNING") == 0) &&
                 number_at(job, "time.end") > 0;

    for (size_t i = 1; ended && i < json_array_size(flags); i++) {
        const char *flag = text_at(json_array_get(flags, i), "");

        if (strncmp(flag, "REQUEUE", 7) == 0 || strcmp(flag, "RESIZING") == 0 ||
            strcmp(flag, "SPECIAL_EXIT") == 0)
            return flag;
    }
    return state;
}

static double node_count(const json_t *job)
{
    const json_t *resources = member(job, "tres.allocated");

    for (size_t i = 0; i < json_array_size(resources); i++)
        if (strcmp(text_at(json_array_get(resources, i), "type"), "node") == 0)
            return number_at(json_array_get(resources, i), "count");
    return number_at(job, "allocation_nodes");
}

typedef char number_text[48];

static const char *spell(number_text text, double number)
{
    snprintf(text, sizeof(number_text), "%.0f", number > 0 ? number : 0);
    return text;
}

static const char *label_of(number_text text, const json_t *job)
{
    double task = number_at(job, "array.task_id");
    double offset = number_at(job, "het.job_offset");

    *text = '\0';
    if (number_at(job, "array.job_id") > 0 && task >= 0)
        text_append(text, sizeof(number_text), "%.0f_%.0f", number_at(job, "array.job_id"), task);
    else if (number_at(job, "het.job_id") > 0 && offset >= 0)
        text_append(text, sizeof(number_text), "%.0f+%.0f", number_at(job, "het.job_id"), offset);
    return text;
}

/* As sacct's text has it. */
static const char *spell_usage(number_text text, double bytes)
{
    snprintf(text, sizeof(number_text), isnan(bytes) ? "" : "fs/disk=%.0f", bytes);
    return text;
}

static int add_job(const struct splitter *splitter, const json_t *job, struct error *err)
{
    struct reading *reading = splitter->reading;
    const char *user = text_at(job, "user");
    number_text texts[8];
    number_text usage[2];
    struct sacct_job record = {
        .has_end = true,
        .fields = {
            [SACCT_ID] = label_of(texts[0], job),
            [SACCT_ID_RAW] = spell(texts[1], number_at(job, "job_id")),
            [SACCT_CLUSTER] = text_at(job, "cluster"),
            [SACCT_USER] = *user ? user : text_at(job, "association.user"),
            [SACCT_NAME] = text_at(job, "name"),
            [SACCT_ACCOUNT] = text_at(job, "account"),
            [SACCT_PARTITION] = text_at(job, "partition"),
            [SACCT_QOS] = text_at(job, "qos"),
            [SACCT_RESERVATION] = text_at(job, "reservation.name"),
            [SACCT_STATE] = state_of(job),
            [SACCT_NODES] = spell(texts[2], node_count(job)),
            [SACCT_SUBMIT] = spell(texts[3], number_at(job, "time.submission")),
            [SACCT_ELIGIBLE] = spell(texts[4], number_at(job, "time.eligible")),
            [SACCT_START] = spell(texts[5], number_at(job, "time.start")),
            [SACCT_END] = spell(texts[6], number_at(job, "time.end")),
            [SACCT_ELAPSED] = "",
            [SACCT_SUSPENDED] = "",
            [SACCT_LIMIT] = spell(texts[7], number_at(job, "time.limit")),
            [SACCT_USAGE_IN] = spell_usage(usage[0], splitter->totals[0]),
            [SACCT_USAGE_OUT] = spell_usage(usage[1], splitter->totals[1]),
            [SACCT_MEAN_READ] = "",
            [SACCT_MEAN_WRITE] = "",
            [SACCT_TASKS] = "",
        }};

    if (number_at(job, "job_id") < 1 || !member(job, "time.start"))
        return error_set(err,
                         "the job lacks job_id or time.start: expected the output of sacct --json");
    return sacct_job_add(reading, &record, err);
}

static void note_error(struct reader_report *report, const json_t *error)
{
    const char *description = text_at(error, "description");

    if (!*report->warning)
        text_append(report->warning, sizeof report->warning, "sacct reported an error: %s",
                    *description ? description : text_at(error, "error"));
}

/* Slurm passes on a name that is not UTF-8, which must not cost the other jobs. */
static void replace_invalid_utf8(char *text)
{
    for (size_t length; *text; text += length ? length : 1)
        if (!(length = text_character_length(text)))
            *text = '?';
}

static int finish_item(struct splitter *splitter, struct error *err)
{
    json_error_t problem;
    json_t *item;
    int status = 0;

    splitter->item[splitter->length] = '\0';
    splitter->reading->error_line = splitter->item_line;
    replace_invalid_utf8(splitter->item);
    item = json_loadb(splitter->item, splitter->length, JSON_DECODE_INT_AS_REAL, &problem);
    splitter->length = 0;
    if (!item)
        return error_set(err, "the object that starts here is not JSON: %s", problem.text);
    if (strcmp(splitter->list, "jobs") == 0)
        status = add_job(splitter, item, err);
    else if (strcmp(splitter->list, "errors") == 0)
        note_error(splitter->reading->report, item);
    json_decref(item);
    return status;
}

static struct tres_io tres_at(const json_t *tres, const char *path)
{
    const json_t *list = member(tres, path);
    struct tres_io io = {NAN, NAN};

    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i), *count = member(entry, "count");
        double bytes = json_is_number(count) ? json_number_value(count) : NAN;

        if (strcmp(text_at(entry, "type"), "fs") != 0 || !(bytes >= 0 && bytes < TRES_NO_VALUE))
            continue;
        if (strcmp(text_at(entry, "name"), "disk") == 0)
            io.disk = bytes;
        else if (strcmp(text_at(entry, "name"), "lustre") == 0)
            io.lustre = bytes;
    }
    return io;
}

/* Slurm calls a step's usage in "requested", and its usage out "consumed". */
static int finish_usage(struct splitter *splitter, struct error *err)
{
    json_error_t problem;
    double bytes[2];
    json_t *tres;

    splitter->item[splitter->length] = '\0';
    replace_invalid_utf8(splitter->item + splitter->usage_at);
    tres = json_loads(splitter->item + splitter->usage_at, JSON_DECODE_INT_AS_REAL, &problem);
    splitter->length = splitter->usage_at;
    splitter->usage_at = 0;
    if (!tres)
        return error_set(err, "the object that ends here is not JSON: %s", problem.text);
    if (tres_bytes(tres_at(tres, "requested.total"), tres_at(tres, "consumed.total"), &bytes[0],
                   &bytes[1]))
        for (int i = 0; i < 2; i++)
            splitter->totals[i] = fmax(0, splitter->totals[i]) + bytes[i];
    json_decref(tres);
    return 0;
}

static int keep(struct splitter *splitter, char byte, struct error *err)
{
    if (splitter->depth < ITEM_DEPTH || (splitter->in_steps && !splitter->usage_at))
        return 0;
    if (splitter->length == LINE_MAX_BYTES)
        return error_set(err, "the job is longer than the limit of %zu bytes", LINE_MAX_BYTES);
    if (splitter->length + 2 > splitter->capacity &&
        ARRAY_RESERVE(splitter->item, splitter->capacity, splitter->length + 2) < 0)
        return error_no_memory(err);
    if (splitter->length == 0)
        splitter->item_line = splitter->line;
    splitter->item[splitter->length++] = byte;
    return 0;
}

static void take_in_string(struct splitter *splitter, char byte)
{
    splitter->in_string = splitter->escaped || byte != '"';
    splitter->escaped = !splitter->escaped && byte == '\\';
    if (splitter->in_string && splitter->key_length < KEY_SIZE - 1)
        splitter->key[splitter->key_length++] = byte;
    splitter->key[splitter->key_length] = '\0';
}

static int descend(struct splitter *splitter, char byte, struct error *err)
{
    if (++splitter->depth > DEPTH_MAX)
        return error_set(err, "nested deeper than the limit of %d", DEPTH_MAX);
    if (splitter->depth == ITEM_DEPTH - 1) {
        TEXT_COPY(splitter->list, splitter->key);
        splitter->has_jobs |= strcmp(splitter->list, "jobs") == 0;
    }
    if (splitter->depth == ITEM_DEPTH)
        splitter->totals[0] = splitter->totals[1] = NAN;
    if (splitter->in_steps && splitter->depth == USAGE_DEPTH && strcmp(splitter->key, "tres") == 0)
        splitter->usage_at = splitter->length;
    if (keep(splitter, byte, err) < 0)
        return -1;
    splitter->in_steps |= splitter->depth == ITEM_DEPTH + 1 && strcmp(splitter->key, "steps") == 0;
    return 0;
}

static int ascend(struct splitter *splitter, char byte, struct error *err)
{
    splitter->in_steps &= splitter->depth > ITEM_DEPTH + 1;
    if (keep(splitter, byte, err) < 0 ||
        (splitter->usage_at && splitter->depth == USAGE_DEPTH && finish_usage(splitter, err) < 0))
        return -1;
    return splitter->depth-- == ITEM_DEPTH ? finish_item(splitter, err) : 0;
}

static int take_outside(struct splitter *splitter, char byte, struct error *err)
{
    int passed;

    if (byte != '\n' && splitter->outside_length < sizeof splitter->outside - 1) {
        splitter->outside[splitter->outside_length++] = byte == '\r' ? ' ' : byte;
        return 0;
    }
    splitter->outside[splitter->outside_length] = '\0';
    splitter->outside_length = 0;
    splitter->reading->error_line = splitter->line;
    splitter->line += byte == '\n';
    if ((passed = reading_pass_non_data(splitter->reading, splitter->outside, err)) == 0)
        return error_set(err, "there is text behind the end of the JSON");
    return passed < 0 ? -1 : 0;
}

static int take(struct splitter *splitter, char byte, struct error *err)
{
    if (splitter->depth == 0 && (splitter->outside_length > 0 || !strchr("{ \t\r", byte) || !byte))
        return take_outside(splitter, byte, err);
    splitter->line += byte == '\n';
    if (splitter->in_string) {
        take_in_string(splitter, byte);
        return keep(splitter, byte, err);
    }
    if (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t')
        return 0;
    splitter->reading->error_line = splitter->line;
    if (byte == '{' || byte == '[')
        return descend(splitter, byte, err);
    if (byte == '}' || byte == ']')
        return ascend(splitter, byte, err);
    splitter->in_string = byte == '"';
    if (splitter->in_string)
        splitter->key_length = 0;
    return keep(splitter, byte, err);
}

static int take_all(struct splitter *splitter, const char *bytes, size_t size, struct error *err)
{
    for (size_t i = 0; i < size; i++)
        if (take(splitter, bytes[i], err) < 0)
            return -1;
    return 0;
}

static int cut(struct splitter *splitter, struct error *err)
{
    struct lines *lines = &splitter->reading->lines;
    struct stream *stream = lines->stream;
    int more;

    /* Below a title or a byte-order mark, the first line has been read as text. */
    if (lines->number > 0) {
        splitter->line = lines->number;
        if (take_all(splitter, lines->text, lines->length, err) < 0)
            return -1;
        splitter->line += lines->terminated && !lines->after_cr;
    }
    for (; (more = stream_need(stream, 1, err)) > 0; stream->at = stream->end)
        if (take_all(splitter, (char *)stream->buffer + stream->at, stream->end - stream->at, err) <
            0)
            return -1;
    if (more < 0)
        return -1;
    if (splitter->depth > 0)
        return error_set(err, "the JSON is cut short");
    if (take_outside(splitter, '\n', err) < 0)
        return -1;
    splitter->reading->error_line = READING_NO_LINE;
    return splitter->has_jobs
               ? 0
               : error_set(err,
                           "this JSON has no list of jobs: expected the output of sacct --json");
}

static int read_json(struct reading *reading, struct error *err)
{
    struct splitter splitter = {.reading = reading, .line = 1};
    int status = cut(&splitter, err);

    free(splitter.item);
    return status;
}

static bool is_start(const struct reading *reading, const char *line)
{
    return !reading->headerless && line[strspn(line, " \t")] == '{';
}

const struct format format_sacct_json = {
    .name = "sacct JSON",
    .looks_for = "jobs that have started",
    .magic = "{",
    .detect = is_start,
    .read = read_json,
};
