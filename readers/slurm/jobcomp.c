/* The log of JobCompType=jobcomp/filetxt: KEY=VALUE words in a fixed order. A job's name and folder
 * are not escaped, and may hold blanks, newlines and what looks like keys. */
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "readers/slurm/sacct_job.h"

#define OPENING "JobId="
#define STATE_KEY " JobState="
/* Some releases cut a record to this, newline and all, so that the next follows on its line. */
#define CUT_RECORD_BYTES 1023
#define WORD_SIZE 256

struct jobcomp {
    struct reading *reading;
    char *record; /* held until the next line shows that it does not go on */
    size_t length;
    size_t capacity;
    size_t line;
    bool after_cr; /* a lone one ended the line before */
    bool cr_ends;  /* and so did a record: the file was saved that way */
};

static bool opens_record(const char *text)
{
    size_t digits = strncmp(text, OPENING, strlen(OPENING)) == 0
                        ? strspn(text + strlen(OPENING), "0123456789")
                        : 0;

    return digits > 0 && strncmp(text + strlen(OPENING) + digits, " UserId=", 8) == 0;
}

static bool is_start(const struct reading *reading, const char *line)
{
    return !reading->headerless && opens_record(line);
}

/* Copies the word behind the last `key` in `text`, or "". */
static const char *word_after(char word[WORD_SIZE], const char *text, const char *key)
{
    const char *value = "";
    size_t length;

    for (const char *at = text; (at = strstr(at, key)); at++)
        value = at + strlen(key);
    length = strcspn(value, " \n");
    text_copy(word, length < WORD_SIZE ? length + 1 : WORD_SIZE, value);
    return word;
}

/* The end of the words that Slurm writes between a job's name and its folder, if `at` is their
 * start; else NULL. */
static char *skip_middle(char *at)
{
    static const char *const keys[] = {STATE_KEY,   " Partition=", " TimeLimit=", " StartTime=",
                                       " EndTime=", " NodeList=",  " NodeCnt="};

    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++) {
        if (strncmp(at, keys[i], strlen(keys[i])) != 0)
            return NULL;
        at += 1 + strcspn(at + 1, " ");
    }
    return *at ? at : NULL;
}

/* Returns how many places could be the end of the name, and sets *middle to the last. */
static int find_middle(char *name, char **middle)
{
    int count = 0;

    for (char *at = name; (at = strstr(at, STATE_KEY)); at++) {
        if (skip_middle(at)) {
            *middle = at;
            count++;
        }
    }
    return count;
}

static const char *label_of(char label[WORD_SIZE], const char *tail)
{
    char part[WORD_SIZE];

    if (*word_after(label, tail, " ArrayJobId="))
        text_append(label, WORD_SIZE, "_%s", word_after(part, tail, " ArrayTaskId="));
    else if (*word_after(label, tail, " HetJobId="))
        text_append(label, WORD_SIZE, "+%s", word_after(part, tail, " HetJobOffset="));
    return label;
}

/* The record's parts: `head`, " Name=", `name`, `middle`, and a tail. */
static int add_job(struct reading *reading, const char *head, char *name, char *middle,
                   struct error *err)
{
    static const struct {
        const char *key;
        int part;
    } keys[SACCT_FIELD_COUNT] = {
        [SACCT_ID_RAW] = {OPENING, 0},        [SACCT_USER] = {" UserId=", 0},
        [SACCT_STATE] = {"JobState=", 1},     [SACCT_PARTITION] = {" Partition=", 1},
        [SACCT_LIMIT] = {" TimeLimit=", 1},   [SACCT_START] = {" StartTime=", 1},
        [SACCT_END] = {" EndTime=", 1},       [SACCT_NODES] = {" NodeCnt=", 1},
        [SACCT_ACCOUNT] = {" Account=", 2},   [SACCT_RESERVATION] = {" ReservationName=", 2},
        [SACCT_QOS] = {" QOS=", 2},           [SACCT_CLUSTER] = {" Cluster=", 2},
        [SACCT_SUBMIT] = {" SubmitTime=", 2}, [SACCT_ELIGIBLE] = {" EligibleTime=", 2},
    };
    char *tail = skip_middle(middle);
    const char *parts[] = {head, middle + 1, tail + 1};
    char words[SACCT_FIELD_COUNT][WORD_SIZE];
    struct sacct_job job = {.has_end = true};

    *middle = *tail = '\0';
    /* The last word of a record that was cut may be incomplete. */
    if (!strstr(tail + 1, " ExitCode=") && strrchr(tail + 1, ' '))
        *strrchr(tail + 1, ' ') = '\0';
    for (int i = 0; i < SACCT_FIELD_COUNT; i++)
        job.fields[i] = keys[i].key ? word_after(words[i], parts[keys[i].part], keys[i].key) : "";
    words[SACCT_USER][strcspn(words[SACCT_USER], "(")] = '\0';
    if (strcmp(words[SACCT_CLUSTER], "unknown") == 0)
        job.fields[SACCT_CLUSTER] = "";
    job.fields[SACCT_NAME] = name;
    job.fields[SACCT_ID] = label_of(words[SACCT_ID], tail + 1);
    return sacct_job_add(reading, &job, err);
}

static int finish_record(struct jobcomp *log, struct error *err)
{
    char *name = log->length ? strstr(log->record, " Name=") : NULL;
    char *middle = NULL;
    int readings = name ? find_middle(name + strlen(" Name="), &middle) : 0;

    if (log->length == 0)
        return 0;
    log->length = 0;
    log->reading->error_line = log->line;
    if (readings == 0) {
        reading_skip(log->reading, "record that was cut short|records that were cut short");
    } else if (readings > 1) {
        reading_skip(log->reading, "job whose name or folder imitates a record|jobs whose names "
                                   "or folders imitate a record");
    } else {
        *name = '\0';
        if (add_job(log->reading, log->record, name + strlen(" Name="), middle, err) < 0)
            return -1;
    }
    log->reading->error_line = 0;
    return 0;
}

static int append(struct jobcomp *log, const char *text, size_t length, struct error *err)
{
    log->cr_ends |= log->after_cr && opens_record(text);
    if (opens_record(text) && finish_record(log, err) < 0)
        return -1;
    if (log->length + length > LINE_MAX_BYTES)
        return error_set(err, "the record is longer than the limit of %zu bytes", LINE_MAX_BYTES);
    if (ARRAY_RESERVE(log->record, log->capacity, log->length + length + 2) < 0)
        return error_no_memory(err);
    if (log->length > 0)
        log->record[log->length++] = log->after_cr && !log->cr_ends ? '\r' : '\n';
    else
        log->line = log->reading->lines.number;
    memcpy(log->record + log->length, text, length);
    log->length += length;
    log->record[log->length] = '\0';
    return 0;
}

static int read_line(struct jobcomp *log, struct error *err)
{
    const char *text = log->reading->lines.text;
    size_t length = log->reading->lines.length;
    int end;

    /* Within a record, any line is part of its name or folder. */
    if (log->length > 0 && !opens_record(text) && strstr(log->record, " ExitCode=") &&
        (end = reading_pass_non_data(log->reading, text, err)) != 0)
        return end < 0 ? -1 : 0;
    for (; length > CUT_RECORD_BYTES && opens_record(text + CUT_RECORD_BYTES);
         text += CUT_RECORD_BYTES, length -= CUT_RECORD_BYTES)
        if (append(log, text, CUT_RECORD_BYTES, err) < 0)
            return -1;
    if (append(log, text, length, err) < 0 || (end = lines_end(&log->reading->lines, err)) < 0)
        return -1;
    log->after_cr = end == LINE_END_CR;
    return 0;
}

static int read_jobcomp(struct reading *reading, struct error *err)
{
    struct jobcomp log = {.reading = reading};
    int status = 0;

    while (status == 0 && (status = lines_next(&reading->lines, err)) > 0)
        status = read_line(&log, err);
    if (status == 0)
        status = finish_record(&log, err);
    free(log.record);
    return status;
}

const struct format format_jobcomp = {
    .name = "jobcomp/filetxt",
    .looks_for = "whole records of jobs that have run",
    .detect = is_start,
    .read = read_jobcomp,
};
