/* Splits a row of sacct, which does not escape its delimiter in users' text. */
#include "readers/slurm/sacct_row.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/hash.h"
#include "common/text.h"
#include "readers/io/number.h"

const struct table_name sacct_names[] = {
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
    {"nodelist", SACCT_NODE_LIST},
    {"submit", SACCT_SUBMIT},
    {"eligible", SACCT_ELIGIBLE},
    {"start", SACCT_START},
    {"end", SACCT_END},
    {"elapsedraw", SACCT_ELAPSED},
    {"elapsed", SACCT_ELAPSED},
    {"suspended", SACCT_SUSPENDED},
    {"timelimitraw", SACCT_LIMIT},
    {"timelimit", SACCT_LIMIT},
    {"tresusageintot", SACCT_USAGE_IN},
    {"tresusageouttot", SACCT_USAGE_OUT},
    {"avediskread", SACCT_MEAN_READ},
    {"avediskwrite", SACCT_MEAN_WRITE},
    {"ntasks", SACCT_TASKS},
    {"admincomment", SACCT_OTHER_TEXT},
    {"comment", SACCT_OTHER_TEXT},
    {"constraints", SACCT_OTHER_TEXT},
    {"container", SACCT_OTHER_TEXT},
    {"extra", SACCT_OTHER_TEXT},
    {"stderr", SACCT_OTHER_TEXT},
    {"stdin", SACCT_OTHER_TEXT},
    {"stdout", SACCT_OTHER_TEXT},
    {"submitline", SACCT_SUBMIT_LINE},
    {"systemcomment", SACCT_OTHER_TEXT},
    {"workdir", SACCT_OTHER_TEXT},
    {NULL, 0},
};

static bool has(const struct input_table *table, int role)
{
    return table->column_of[role] >= 0;
}

bool sacct_is_free_text(const struct input_table *table, int column)
{
    return table->role_of[column] == SACCT_NAME || table->role_of[column] >= SACCT_SUBMIT_LINE;
}

int sacct_check_header(const struct input_table *table, struct error *err)
{
    static const struct {
        const char *name;
        int role;
        int alternative;
    } needed[] = {
        {"JobID", SACCT_ID, SACCT_ID_RAW},        {"JobName", SACCT_NAME, SACCT_NAME},
        {"NNodes", SACCT_NODES, SACCT_NODE_LIST}, {"Start", SACCT_START, SACCT_START},
        {"End", SACCT_END, SACCT_ELAPSED},
    };
    char missing[64] = "";

    for (size_t i = 0; i < ARRAY_LENGTH(needed); i++)
        if (!has(table, needed[i].role) && !has(table, needed[i].alternative))
            text_append(missing, sizeof missing, "%s%s", *missing ? ", " : "", needed[i].name);
    if (*missing)
        return error_set(err, "missing columns: %s; export with: %s", missing, SACCT_EXPORT);
    return 0;
}

/* Reads the row as if its surplus delimiters were part of column `wide`. Returns the number
 * of fields that this gives. */
static int split_row(struct sacct_row *row, int wide, struct sacct_job *job)
{
    const struct input_table *table = &row->table;
    char **fields = row->fields;
    int count;

    memcpy(row->scratch, row->text, row->length + 1);
    count = table_split(table, row->scratch, wide, row->field_count - table->column_count, fields);
    job->has_end = has(table, SACCT_END);
    job->lacks_users = !has(table, SACCT_USER);
    job->nodes_listed = !has(table, SACCT_NODES);
    for (int role = 0; role < SACCT_FIELD_COUNT; role++) {
        int column =
            table->column_of[role == SACCT_NODES && job->nodes_listed ? SACCT_NODE_LIST : role];

        if (column < 0)
            job->fields[role] = "";
        else if (role == SACCT_NAME && !table->padded) /* it must match the controller's */
            job->fields[role] = fields[column];
        else
            job->fields[role] = table_trim(fields[column]);
    }
    return count;
}

static bool is_skipped_step(const struct sacct_job *job)
{
    return !*job->fields[SACCT_USER] &&
           (strchr(job->fields[SACCT_ID], '.') || strchr(job->fields[SACCT_ID_RAW], '.'));
}

static uint64_t hash_job(const struct sacct_job *job)
{
    uint64_t hash = HASH_START;

    for (int role = 0; role < SACCT_FIELD_COUNT; role++)
        hash = hash_text(hash, job->fields[role]);
    return hash;
}

static int wrong_field_count(const struct sacct_row *row, struct error *err)
{
    return error_set(err, "the row has %d field%s, but there are %d columns%s", row->field_count,
                     text_plural(row->field_count), row->table.named_count,
                     strcmp(row->table.delimiter, "|") == 0
                         ? "; if a name or a script is the cause, export with --delimiter=$'\\x1f'"
                         : "");
}

static bool is_submit_line(const char *text)
{
    size_t length = strcspn(text, " ");
    const char *slash = memrchr(text, '/', length), *command = slash ? slash + 1 : text;

    return !memchr(text, '|', length) &&
           (strncmp(command, "sbatch ", 7) == 0 || strncmp(command, "srun ", 5) == 0 ||
            strncmp(command, "salloc ", 7) == 0);
}

/* Sets *wide to the column of users' text that holds the surplus delimiters. Returns 1, 0 if none
 * can, or 2 if several can and it matters. */
static int find_wide_column(struct sacct_row *row, int *wide)
{
    const struct input_table *table = &row->table;
    uint64_t hash = 0;
    int found = 0, best = 0;

    for (int column = 0; column < table->column_count; column++) {
        struct sacct_job job;
        int rank;

        if (!sacct_is_free_text(table, column))
            continue;
        split_row(row, column, &job);
        if (!sacct_job_is_plausible(row->reading, &job))
            continue;
        rank = 1 + (has(table, SACCT_SUBMIT_LINE) &&
                    is_submit_line(row->fields[table->column_of[SACCT_SUBMIT_LINE]]));
        if (rank == best && hash_job(&job) != hash && !is_skipped_step(&job))
            found = 2;
        if (rank > best) {
            *wide = column;
            hash = hash_job(&job);
            best = rank;
            found = 1;
        }
    }
    return found;
}

/* A step has no user, or else follows its job or another of its steps. */
static bool is_step(const char *id, const char *previous)
{
    size_t length = strcspn(id, ".");

    return id[length] && strncmp(id, previous, length) == 0 && strchr(".", previous[length]);
}

/* Spreadsheets and pandas turn the id 6001 into 6001.0, 6.001 or 6.001E+03, which is also how steps
 * look. */
static void repair_ids(struct sacct_row *row, struct sacct_job *job)
{
    for (int role = SACCT_ID; role <= SACCT_ID_RAW && *job->fields[SACCT_USER]; role++) {
        const char *id = job->fields[role];
        char *plain = row->ids[role];
        uint64_t number = 0;
        enum number_status status = number_parse(id, &number);

        if (status == NUMBER_AMBIGUOUS)
            number = 1000 * strtoull(id, NULL, 10) + strtoull(strchr(id, '.') + 1, NULL, 10);
        if (strchr(id, '_') || (status != NUMBER_OK && status != NUMBER_AMBIGUOUS) ||
            (!row->formatted_ids && is_step(id, plain))) {
            text_copy(plain, SACCT_ID_SIZE, id);
            continue;
        }
        snprintf(plain, SACCT_ID_SIZE, "%" PRIu64, number);
        row->formatted_ids |= strchr(id, '.') != NULL;
        job->fields[role] = plain;
    }
}

static void note_warnings(const struct sacct_row *row, const struct sacct_job *job)
{
    struct reading *reading = row->reading;
    const char *name = job->fields[SACCT_NAME];

    if (job->lacks_users)
        reading_warn(reading, "it has no User column, so its jobs validate no application until "
                              "they are imported again with one");
    if (reading->options->verbatim || row->table.role_of[row->table.column_count - 1] != SACCT_NAME)
        return;
    /* A footer below the table cannot be told from the second line of a name. */
    if (strchr(name, '\n'))
        reading_warn(
            reading,
            "what follows line %zu is no row, and was read as part of that line's job name",
            row->line);
    if (row->text[row->length - 1] == '\r')
        reading_warn(reading,
                     "line %zu ends with a carriage return, unlike the header, so that was read "
                     "as part of its job's name",
                     row->line);
}

/* A file that is still being written ends within a row, and one that was typed may just lack its
 * last newline. A later import can correct any value but those that identify the run. */
static int check_unended(const struct sacct_row *row, const char *last, struct error *err)
{
    int role = row->table.role_of[row->table.column_count - 1];
    bool is_time = role >= SACCT_SUBMIT && role <= SACCT_END;

    if (role == TABLE_NO_ROLE || role >= SACCT_SUBMIT_LINE)
        return 0;
    if ((role <= SACCT_CLUSTER || is_time) && strlen(last) < row->last_length &&
        strcmp(last, "Unknown") != 0)
        return error_set(err, "the row may be cut short");
    if (!is_time || !row->last_length)
        reading_warn(
            row->reading,
            "line %zu has no newline, so '%.40s' may be cut short; if it is, importing the "
            "whole file corrects it",
            row->line, last);
    return 0;
}

static int deliver(struct sacct_row *row, bool ended, struct error *err)
{
    const struct input_table *table = &row->table;
    struct sacct_job job;
    const char *last;
    int wide = -1, found = 1;

    /* sacct -p ends each row with a delimiter. */
    if (row->field_count < (ended || table->quoted ? table->named_count : table->column_count))
        return wrong_field_count(row, err);
    /* In a spreadsheet's CSV, empty cells at the end are no part of a name. */
    if (row->field_count > table->column_count &&
        (!table->quoted || split_row(row, -1, &job) > table->column_count))
        found = find_wide_column(row, &wide);
    if (found == 0)
        return wrong_field_count(row, err);
    if (found > 1)
        return error_set(err, "the delimiter is part of a value, and it is ambiguous which: "
                              "export with --delimiter=$'\\x1f', or with JobName as the only "
                              "column of free text");
    split_row(row, wide, &job);
    last = row->fields[table->column_count - 1];
    if (!ended && check_unended(row, last, err) < 0)
        return -1;
    row->last_length = strlen(last);
    repair_ids(row, &job);
    note_warnings(row, &job);
    return sacct_job_add(row->reading, &job, err);
}

int sacct_row_finish(struct sacct_row *row, bool ended, struct error *err)
{
    struct reading *reading = row->reading;

    if (row->length == 0)
        return 0;
    if (row->text[row->length - 1] == '\r' &&
        row->table.role_of[row->table.column_count - 1] != SACCT_NAME)
        row->text[--row->length] = '\0';
    reading->error_line = row->line;
    if (deliver(row, ended, err) < 0) {
        if (ended || reading->sink_failed || reading->report->jobs == 0)
            return -1;
        reading_skip(reading, READING_CUT_LINE);
    }
    reading->error_line = 0;
    row->length = 0;
    return 0;
}

bool sacct_row_is_whole(struct sacct_row *row)
{
    const struct input_table *table = &row->table;
    const char *end = row->text + row->length - (row->text[row->length - 1] == '\r');
    int wide;

    if (row->field_count < table->named_count || table->quoted)
        return row->field_count >= table->named_count;
    if (table->named_count < table->column_count && !table->padded &&
        end[-1] != table->delimiter[table->delimiter_length - 1])
        return false;
    return find_wide_column(row, &wide) > 0;
}

int sacct_row_append(struct sacct_row *row, const char *text, size_t length, struct error *err)
{
    size_t total = row->length + 1 + length;

    if (total > LINE_MAX_BYTES + 1)
        return error_set(err, "the record is longer than the limit of %zu bytes", LINE_MAX_BYTES);
    if (ARRAY_RESERVE(row->text, row->capacity, total + 1) < 0 ||
        ARRAY_RESERVE(row->scratch, row->scratch_capacity, total + 1) < 0)
        return error_no_memory(err);
    if (row->length > 0)
        row->text[row->length++] = '\n';
    else
        row->line = row->reading->lines.number;
    memcpy(row->text + row->length, text, length);
    row->length += length;
    row->text[row->length] = '\0';
    row->field_count = table_count(&row->table, row->text);
    return 0;
}

void sacct_row_release(struct sacct_row *row)
{
    free(row->text);
    free(row->scratch);
}
