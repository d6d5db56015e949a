/* The output of sacct -P and -p, which escapes neither delimiters nor newlines in users' text. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/hash.h"
#include "common/text.h"
#include "readers/io/number.h"
#include "readers/io/table.h"
#include "readers/slurm/sacct_job.h"

#define RECORD_LINES_MAX 1000
#define ID_SIZE 32
#define OTHER_TEXT SACCT_FIELD_COUNT /* the role of unused columns that hold users' text */
#define NODE_LIST (SACCT_FIELD_COUNT + 1)

#define EXPORT_COMMAND                                                                        \
    "SLURM_TIME_FORMAT=%s sacct -a -X -D -P --noconvert -S FROM -E TO -o "                    \
    "Cluster,JobID,JobIDRaw,User,Account,Partition,QOS,NNodes,Submit,Start,End,TimelimitRaw," \
    "State,JobName"

static const struct table_name names[] = {
    {"jobid", SACCT_ID},
    {"id", SACCT_ID},
    {"jobidraw", SACCT_ID_RAW},
    {"cluster", SACCT_CLUSTER},
    {"user", SACCT_USER},
    {"username", SACCT_USER},
    {"jobname", SACCT_NAME},
    {"name", SACCT_NAME},
    {"account", SACCT_ACCOUNT},
    {"partition", SACCT_PARTITION},
    {"qos", SACCT_QOS},
    {"reservation", SACCT_RESERVATION},
    {"state", SACCT_STATE},
    {"nnodes", SACCT_NODES},
    {"allocnodes", SACCT_NODES},
    {"nodes", SACCT_NODES},
    {"nodelist", NODE_LIST},
    {"submit", SACCT_SUBMIT},
    {"eligible", SACCT_ELIGIBLE},
    {"start", SACCT_START},
    {"end", SACCT_END},
    {"elapsedraw", SACCT_ELAPSED},
    {"elapsed", SACCT_ELAPSED},
    {"timelimitraw", SACCT_LIMIT},
    {"timelimit", SACCT_LIMIT},
    {"admincomment", OTHER_TEXT},
    {"comment", OTHER_TEXT},
    {"constraints", OTHER_TEXT},
    {"container", OTHER_TEXT},
    {"extra", OTHER_TEXT},
    {"stderr", OTHER_TEXT},
    {"stdin", OTHER_TEXT},
    {"stdout", OTHER_TEXT},
    {"submitline", OTHER_TEXT},
    {"systemcomment", OTHER_TEXT},
    {"workdir", OTHER_TEXT},
    {NULL, 0},
};

struct sacct {
    struct reading *reading;
    struct table table;
    /* The record is held until the next line shows that it does not go on. */
    char *record;
    size_t length;
    size_t capacity;
    size_t line;
    int field_count;
    char ids[SACCT_ID_RAW + 1][ID_SIZE]; /* of the last record that had a user */
    bool formatted_ids;                  /* saved as 6001.0, which is then no step */
    char *scratch;                       /* a copy to cut up */
    size_t scratch_capacity;
};

static bool has(const struct table *table, int role)
{
    return table->column_of[role] >= 0;
}

static bool is_free_text(const struct table *table, int column)
{
    return table->role_of[column] == SACCT_NAME || table->role_of[column] == OTHER_TEXT;
}

/* Without -P, sacct pads its columns with blanks, and cuts long values. */
static bool is_fixed_width(const struct reading *reading, const char *line)
{
    struct reader_options options = {.delimiter = " "};
    struct reading blank_separated = {.options = &options};
    char words[2048];
    size_t length = 0;
    struct table table;

    if (reading->headerless || !strstr(line, "  ") || strpbrk(line, "|,;\t\x1f"))
        return false;
    for (; *line && length < sizeof words - 1; line++)
        if (*line != ' ' || (length > 0 && words[length - 1] != ' '))
            words[length++] = *line;
    words[length] = '\0';
    return table_match(&table, &blank_separated, names, words) >= 2 &&
           (has(&table, SACCT_ID) || has(&table, SACCT_ID_RAW));
}

static bool is_header(const struct reading *reading, const char *line)
{
    struct table table;
    int known = table_match(&table, reading, names, line);

    return known >= 3 || (known == 2 && (has(&table, SACCT_ID) || has(&table, SACCT_ID_RAW))) ||
           is_fixed_width(reading, line);
}

static int check_header(const struct table *table, struct error *err)
{
    static const struct {
        const char *name;
        int role;
        int alternative;
    } needed[] = {
        {"JobID", SACCT_ID, SACCT_ID_RAW},  {"JobName", SACCT_NAME, SACCT_NAME},
        {"NNodes", SACCT_NODES, NODE_LIST}, {"Start", SACCT_START, SACCT_START},
        {"End", SACCT_END, SACCT_ELAPSED},
    };
    char missing[64] = "";

    for (size_t i = 0; i < ARRAY_LENGTH(needed); i++)
        if (!has(table, needed[i].role) && !has(table, needed[i].alternative))
            text_append(missing, sizeof missing, "%s%s", *missing ? ", " : "", needed[i].name);
    if (*missing)
        return error_set(err, "missing columns: %s; export with: %s", missing, EXPORT_COMMAND);
    return 0;
}

/* Reads the record as if its surplus delimiters were part of column `wide`. Returns the number
 * of fields that this gives. */
static int split_record(struct sacct *sacct, int wide, struct sacct_job *job)
{
    const struct table *table = &sacct->table;
    char *fields[TABLE_COLUMNS_MAX];
    int count;

    memcpy(sacct->scratch, sacct->record, sacct->length + 1);
    count =
        table_split(table, sacct->scratch, wide, sacct->field_count - table->column_count, fields);
    job->has_end = has(table, SACCT_END);
    job->lacks_users = !has(table, SACCT_USER);
    job->nodes_listed = !has(table, SACCT_NODES);
    for (int role = 0; role < SACCT_FIELD_COUNT; role++) {
        int column = table->column_of[role == SACCT_NODES && job->nodes_listed ? NODE_LIST : role];

        if (column < 0)
            job->fields[role] = "";
        else if (role == SACCT_NAME && !table->padded) /* it must match the controller's */
            job->fields[role] = fields[column];
        else
            job->fields[role] = table_trim(fields[column]);
    }
    return count;
}

static uint64_t hash_job(const struct sacct_job *job)
{
    uint64_t hash = HASH_START;

    for (int role = 0; role < SACCT_FIELD_COUNT; role++)
        hash = hash_text(hash, job->fields[role]);
    return hash;
}

static int wrong_field_count(const struct sacct *sacct, int count, struct error *err)
{
    return error_set(err, "the row has %d field%s, but there are %d columns", count,
                     text_plural(count), sacct->table.named_count);
}

/* Returns the column of users' text that holds the surplus delimiters, or -1. */
static int find_wide_column(struct sacct *sacct, struct error *err)
{
    struct sacct_job job;
    uint64_t hash = 0;
    int wide = -1;

    for (int column = 0; column < sacct->table.column_count; column++) {
        if (!is_free_text(&sacct->table, column))
            continue;
        split_record(sacct, column, &job);
        if (!sacct_job_is_plausible(sacct->reading, &job))
            continue;
        if (wide >= 0 && hash_job(&job) != hash)
            return error_set(err, "the delimiter is part of a value, and it is ambiguous which: "
                                  "export with --delimiter=$'\\x1f', or with JobName as the only "
                                  "column of free text");
        wide = column;
        hash = hash_job(&job);
    }
    return wide >= 0 ? wide : wrong_field_count(sacct, sacct->field_count, err);
}

/* A step has no user, or else follows its job or another of its steps. */
static bool is_step(const char *id, const char *previous)
{
    size_t length = strcspn(id, ".");

    return id[length] && strncmp(id, previous, length) == 0 && strchr(".", previous[length]);
}

/* Spreadsheets and pandas turn the id 6001 into 6001.0, 6.001 or 6.001E+03, which is also how steps
 * look. */
static void repair_ids(struct sacct *sacct, struct sacct_job *job)
{
    for (int role = SACCT_ID; role <= SACCT_ID_RAW && *job->fields[SACCT_USER]; role++) {
        const char *id = job->fields[role];
        char *plain = sacct->ids[role];
        uint64_t number = 0;
        enum number_status status = number_parse(id, &number);

        if (status == NUMBER_AMBIGUOUS)
            number = 1000 * strtoull(id, NULL, 10) + strtoull(strchr(id, '.') + 1, NULL, 10);
        if (strchr(id, '_') || (status != NUMBER_OK && status != NUMBER_AMBIGUOUS) ||
            (!sacct->formatted_ids && is_step(id, plain))) {
            text_copy(plain, ID_SIZE, id);
            continue;
        }
        snprintf(plain, ID_SIZE, "%" PRIu64, number);
        sacct->formatted_ids |= strchr(id, '.') != NULL;
        job->fields[role] = plain;
    }
}

static void note_warnings(const struct sacct *sacct, const struct sacct_job *job)
{
    struct reader_report *report = sacct->reading->report;

    if (job->lacks_users)
        TEXT_COPY(report->warning, "it has no User column, so its jobs validate no application "
                                   "until they are imported again with one");
    /* A footer below the table cannot be told from the second line of a name. */
    if (!*report->warning && strchr(job->fields[SACCT_NAME], '\n'))
        text_append(report->warning, sizeof report->warning,
                    "what follows line %zu is no row, and was read as part of that line's job name",
                    sacct->line);
}

static int finish_record(struct sacct *sacct, struct error *err)
{
    const struct table *table = &sacct->table;
    struct sacct_job job;
    int wide = -1;

    if (sacct->length == 0)
        return 0;
    sacct->reading->error_line = sacct->line;
    if (sacct->field_count < table->named_count)
        return wrong_field_count(sacct, sacct->field_count, err);
    if (ARRAY_RESERVE(sacct->scratch, sacct->scratch_capacity, sacct->length + 1) < 0)
        return error_no_memory(err);
    /* In a spreadsheet's CSV, empty cells at the end are no part of a name. */
    if (sacct->field_count > table->column_count &&
        (!table->quoted || split_record(sacct, -1, &job) > table->column_count) &&
        (wide = find_wide_column(sacct, err)) < 0)
        return -1;
    split_record(sacct, wide, &job);
    repair_ids(sacct, &job);
    note_warnings(sacct, &job);
    if (sacct_job_add(sacct->reading, &job, err) < 0)
        return -1;
    sacct->reading->error_line = 0;
    sacct->length = 0;
    return 0;
}

static int append_line(struct sacct *sacct, struct error *err)
{
    const struct lines *lines = &sacct->reading->lines;
    size_t length = sacct->length + 1 + lines->length;

    if (length > LINE_MAX_BYTES + 1)
        return error_set(err, "the record is longer than the limit of %zu bytes", LINE_MAX_BYTES);
    if (ARRAY_RESERVE(sacct->record, sacct->capacity, length + 1) < 0)
        return error_no_memory(err);
    if (sacct->length > 0)
        sacct->record[sacct->length++] = '\n';
    else
        sacct->line = lines->number;
    memcpy(sacct->record + sacct->length, lines->text, lines->length + 1);
    sacct->length += lines->length;
    sacct->field_count = table_count(&sacct->table, sacct->record);
    return 0;
}

/* Whether the current line, with too few fields for a record, is the rest of users' text. */
static bool continues_record(const struct sacct *sacct, int count)
{
    const struct table *table = &sacct->table;
    const struct lines *lines = &sacct->reading->lines;

    if (sacct->length == 0 || sacct->reading->lines.number - sacct->line > RECORD_LINES_MAX)
        return false;
    if (sacct->field_count < table->named_count)
        return is_free_text(table, sacct->field_count - 1);
    if (!is_free_text(table, table->named_count - 1))
        return false;
    if (sacct->field_count < table->column_count) /* sacct -p has not ended the row yet */
        return true;
    /* A row that was cut short must not pass for part of a name. */
    return table->named_count == table->column_count && count == 1 && lines->terminated;
}

static int read_line(struct sacct *sacct, struct error *err)
{
    struct reading *reading = sacct->reading;
    const char *line = reading->lines.text;
    int count = table_count(&sacct->table, line);

    if (table_is_blank(&sacct->table, line))
        return 0;
    if (strncmp(line, "sacct: ", 7) == 0) {
        reading_skip(reading, "message from sacct|messages from sacct");
        return 0;
    }
    if (count > 1 && !strpbrk(line, "0123456789") && strcasestr(line, "jobid") &&
        is_header(reading, line)) { /* of concatenated exports */
        if (finish_record(sacct, err) < 0)
            return -1;
        table_match(&sacct->table, reading, names, line);
        return check_header(&sacct->table, err);
    }
    if ((count >= sacct->table.named_count || !continues_record(sacct, count)) &&
        finish_record(sacct, err) < 0)
        return -1;
    return append_line(sacct, err);
}

static int read_sacct(struct reading *reading, struct error *err)
{
    struct sacct sacct = {.reading = reading};
    int status = table_open(&sacct.table, reading, names, err);

    if (status <= 0)
        return status;
    if (sacct.table.known_count < 2 && !reading->headerless)
        return error_set(err,
                         "this is sacct's fixed-width output, which cuts names short; "
                         "export with: %s",
                         EXPORT_COMMAND);
    status = check_header(&sacct.table, err);
    while (status == 0 && (status = lines_next(&reading->lines, err)) > 0)
        status = read_line(&sacct, err);
    if (status == 0)
        status = finish_record(&sacct, err);
    free(sacct.record);
    free(sacct.scratch);
    return status;
}

const struct format format_sacct = {
    .name = "sacct",
    .detect = is_header,
    .read = read_sacct,
};
