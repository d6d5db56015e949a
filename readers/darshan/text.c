/* The text that darshan-parser prints. */
#include "common/darshan.h"

#include <math.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/hash.h"
#include "common/text.h"
#include "common/units.h"
#include "readers/darshan/layout.h"
#include "readers/format.h"

#define FIRST_LINE "# darshan log version:"
#define LAST_EPOCH_S UINT64_C(253402300799)

enum column {
    MODULE,
    RANK,
    RECORD,
    COUNTER,
    VALUE,
    PATH,
    MOUNT,
    COLUMNS
};

enum module {
    POSIX,
    MPIIO,
    LUSTRE,
    STDIO,
    MODULES
};

static const char *const module_names[MODULES] = {"POSIX", "MPI-IO", "LUSTRE", "STDIO"};

enum effect {
    ADD,
    EARLIEST,
    LATEST
};

struct counter {
    const char *name; /* without its module's prefix */
    size_t offset;
    enum effect effect;
};

#define AT(member) offsetof(struct darshan_file, member)

static const struct counter access_counters[] = {
    {"BYTES_READ", AT(read.bytes), ADD},
    {"BYTES_WRITTEN", AT(write.bytes), ADD},
    {"READS", AT(read.requests), ADD},
    {"WRITES", AT(write.requests), ADD},
    {"F_READ_TIME", AT(read.seconds), ADD},
    {"F_WRITE_TIME", AT(write.seconds), ADD},
    {"F_META_TIME", AT(metadata_s), ADD},
    {"F_READ_START_TIMESTAMP", AT(read.start_s), EARLIEST},
    {"F_WRITE_START_TIMESTAMP", AT(write.start_s), EARLIEST},
    {"F_READ_END_TIMESTAMP", AT(read.end_s), LATEST},
    {"F_WRITE_END_TIMESTAMP", AT(write.end_s), LATEST},
    {"CONSEC_READS", AT(consecutive_requests), ADD},
    {"CONSEC_WRITES", AT(consecutive_requests), ADD},
    {"SEQ_READS", AT(sequential_requests), ADD},
    {"SEQ_WRITES", AT(sequential_requests), ADD},
};

struct parsed_file {
    struct darshan_file file;
    struct file_layout layout;
};

struct parser {
    struct darshan_log log;
    size_t file_capacity;
    void *files_by_id;
    size_t bytes;   /* against DARSHAN_MAX_BYTES */
    double *rank_s; /* each process's time on records of its own */
    size_t rank_capacity;
    double shared_s;
    bool incomplete;
    unsigned announced, seen; /* a bit for each module */
};

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The one whose name starts `text` and is followed by `then`; else MODULES. */
static enum module module_at(const char *text, const char *then)
{
    enum module module = POSIX;

    while (module < MODULES && !(starts_with(text, module_names[module]) &&
                                 starts_with(text + strlen(module_names[module]), then)))
        module++;
    return module;
}

static int by_id(const void *a, const void *b)
{
    const struct darshan_file *left = a, *right = b;

    return (left->id > right->id) - (left->id < right->id);
}

static struct file_layout *layout_of(struct darshan_file *file)
{
    return &((struct parsed_file *)file)->layout;
}

static void free_file(void *item)
{
    struct darshan_file *file = item;

    free(file->path);
    free(file->mount);
    free(file->osts.bits);
    layout_release(layout_of(file));
    free(file);
}

static void parser_reset(struct parser *parser)
{
    tdestroy(parser->files_by_id, free_file);
    free(parser->log.files);
    free(parser->rank_s);
    *parser = (struct parser){.log.digest = HASH_START};
}

static int check_limits(const struct parser *parser, struct error *err)
{
    if (parser->bytes > DARSHAN_MAX_BYTES || parser->log.file_count > DARSHAN_MAX_FILES)
        return error_set(err, "a log may have %d files, and %d MiB of names and OST lists",
                         DARSHAN_MAX_FILES, DARSHAN_MAX_BYTES >> 20);
    return 0;
}

static struct darshan_file *file_of(struct parser *parser, char *const *fields, struct error *err)
{
    struct darshan_file wanted = {.read.start_s = INFINITY, .write.start_s = INFINITY}, **found,
                        *file = NULL;
    struct parsed_file *parsed;

    if (!units_parse_count(fields[RECORD], &wanted.id)) {
        error_format(err, "'%.40s' is not a record id", fields[RECORD]);
        return NULL;
    }
    if ((found = tfind(&wanted, &parser->files_by_id, by_id)))
        return *found;
    if ((parsed = calloc(1, sizeof *parsed))) {
        file = &parsed->file;
        *file = wanted;
        file->path = strdup(fields[PATH]);
        file->mount = strdup(fields[MOUNT]);
    }
    if (!file || !file->path || !file->mount ||
        ARRAY_RESERVE(parser->log.files, parser->file_capacity, parser->log.file_count + 1) < 0 ||
        !tsearch(file, &parser->files_by_id, by_id)) {
        if (file)
            free_file(file);
        error_format(err, "out of memory");
        return NULL;
    }
    parser->log.files[parser->log.file_count++] = file;
    parser->log.digest = hash_bytes(parser->log.digest, &file->id, sizeof file->id);
    parser->bytes += strlen(file->path) + strlen(file->mount);
    return check_limits(parser, err) < 0 ? NULL : file;
}

/* Darshan writes a start time of 0 where nothing happened, so a zero counts only by default. */
static void apply(struct darshan_file *file, const char *name, double value)
{
    for (size_t i = 0; i < ARRAY_LENGTH(access_counters); i++) {
        const struct counter *counter = &access_counters[i];
        double *total = (double *)((char *)file + counter->offset);

        if (strcmp(name, counter->name) != 0)
            continue;
        if (counter->effect == ADD)
            *total += value;
        else if (value > 0)
            *total = counter->effect == EARLIEST ? fmin(*total, value) : fmax(*total, value);
    }
}

static bool is_small_size(const char *name)
{
    return starts_with(name, "SIZE_") &&
           (ends_with(name, "_0_100") || ends_with(name, "_100_1K") || ends_with(name, "_1K_10K") ||
            ends_with(name, "_10K_100K"));
}

/* A rank of -1 stands for all processes together. */
static int take_access(struct parser *parser, struct darshan_file *file, bool posix,
                       const char *name, double rank, double value, struct error *err)
{
    bool requests = strcmp(name, "READS") == 0 || strcmp(name, "WRITES") == 0;
    bool seconds = strcmp(name, "F_READ_TIME") == 0 || strcmp(name, "F_WRITE_TIME") == 0 ||
                   strcmp(name, "F_META_TIME") == 0;

    apply(file, name, value);
    if (starts_with(name, "MAX_BYTE_") && value > 0)
        layout_of(file)->size_bytes = fmax(layout_of(file)->size_bytes, value + 1);
    file->posix_requests += posix && requests ? value : 0;
    file->small_requests += is_small_size(name) ? value : 0;
    if (strcmp(name, "BYTES_WRITTEN") == 0) /* once in each record */
        file->processes = fmin(parser->log.processes, rank < 0 ? INFINITY : file->processes + 1);
    if (rank < 0 && strcmp(name, "F_SLOWEST_RANK_TIME") == 0)
        parser->shared_s += value;
    if (rank < 0 || !seconds)
        return 0;
    if (ARRAY_RESERVE(parser->rank_s, parser->rank_capacity, (size_t)rank + 1) < 0)
        return error_no_memory(err);
    parser->rank_s[(size_t)rank] += value;
    return 0;
}

static bool is_mpiio_request(const char *name)
{
    return ends_with(name, "_READS") || ends_with(name, "_WRITES");
}

static void take_mpiio(struct darshan_file *file, const char *name, double value)
{
    if (!is_mpiio_request(name))
        return;
    file->mpiio_requests += value;
    if (starts_with(name, "COLL_") || starts_with(name, "SPLIT_"))
        file->collective_requests += value;
}

/* A counter that is not used cannot refuse a log: some hold hashes, or overflow. */
static bool is_used(enum module module, const char *name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(access_counters); i++)
        if (module != MPIIO && strcmp(name, access_counters[i].name) == 0)
            return true;
    if (module == MPIIO)
        return is_mpiio_request(name);
    return is_small_size(name) || strcmp(name, "F_SLOWEST_RANK_TIME") == 0;
}

/* Tabs in a file's name come out as they are, so the last two columns are counted from the end. */
static bool split(char *line, char **fields)
{
    char *tab;

    for (int column = 0; column < PATH; column++)
        if (!(fields[column] = strsep(&line, "\t")))
            return false;
    if (!line || !(tab = strrchr(line, '\t')))
        return false;
    *tab = '\0';
    if (!(tab = strrchr(line, '\t')))
        return false;
    *tab = '\0';
    fields[PATH] = line;
    fields[MOUNT] = tab + 1;
    return true;
}

static int take_counter(struct parser *parser, char *line, struct error *err)
{
    enum module module = module_at(line, "\t");
    struct darshan_file *file;
    char *fields[COLUMNS], *name;
    double rank, value;

    if (module == MODULES)
        return 0; /* other modules, and the totals */
    parser->seen |= 1U << module;
    if (!split(line, fields) || !(name = strchr(fields[COUNTER], '_')))
        return error_set(err, "expected darshan-parser's eight columns, parted by tabs");
    if (!units_parse_real(fields[RANK], &rank) || rank >= (double)parser->log.processes)
        return error_set(err, "'%.40s' is not a rank among the header's nprocs", fields[RANK]);
    if (*fields[PATH] == '<') /* <STDOUT> and its like */
        return 0;
    if (!(file = file_of(parser, fields, err)))
        return -1;
    if (module == LUSTRE)
        return layout_add(layout_of(file), name + 1, fields[VALUE], &parser->bytes, err) < 0
                   ? -1
                   : check_limits(parser, err);
    if (!units_parse_real(fields[VALUE], &value) || value > 0x1p63)
        return is_used(module, name + 1) ? error_set(err, "'%.40s' is not a number", fields[VALUE])
                                         : 0;
    if (value < 0) /* not recorded */
        return 0;
    if (module != MPIIO)
        return take_access(parser, file, module == POSIX, name + 1, rank, value, err);
    take_mpiio(file, name + 1, value);
    return 0;
}

static int take_header(struct parser *parser, const char *line, struct error *err)
{
    struct darshan_log *log = &parser->log;
    const struct {
        const char *start;
        uint64_t *value, most;
    } numbers[] = {
        {"# uid: ", &log->uid, INT64_MAX},
        {"# nprocs: ", &log->processes, DARSHAN_MAX_PROCESSES},
        {"# start_time: ", &log->start_s, LAST_EPOCH_S},
        {"# end_time: ", &log->end_s, LAST_EPOCH_S},
    };

    if (starts_with(line, "# exe: "))
        TEXT_COPY(log->command, line + strlen("# exe: "));
    if (starts_with(line, "# jobid: "))
        TEXT_COPY(log->job_id, line + strlen("# jobid: "));
    if (starts_with(line, "# ") && module_at(line + 2, " module: ") != MODULES)
        parser->announced |= 1U << module_at(line + 2, " module: ");
    parser->incomplete |= strstr(line, "contains incomplete data") != NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(numbers); i++) {
        if (starts_with(line, numbers[i].start) &&
            (!units_parse_count(line + strlen(numbers[i].start), numbers[i].value) ||
             *numbers[i].value > numbers[i].most))
            return error_set(err, "'%.60s' is not a number from 0 to %.0f", line + 2,
                             (double)numbers[i].most);
    }
    return 0;
}

static void zero_unset_start(struct darshan_flow *flow)
{
    if (flow->start_s > flow->end_s)
        flow->start_s = 0;
}

/* darshan-parser stops at an incomplete module, which in a pipe looks like the end of the log. */
static int check_modules(const struct parser *parser, struct reading *reading, struct error *err)
{
    unsigned missing = parser->announced & ~parser->seen;

    if (missing && !parser->seen)
        return error_set(err,
                         "job %s has none of the counters that its header lists: run "
                         "darshan-parser with --show-incomplete, and without --total or --perf",
                         parser->log.job_id);
    if (parser->incomplete)
        reading_warn(reading, "Darshan ran out of memory, so some files are missing");
    else if (missing)
        reading_warn(reading,
                     "the header lists %s counters, but none follow; darshan-parser may need "
                     "--show-incomplete",
                     module_names[__builtin_ctz(missing)]);
    return 0;
}

static int deliver(struct parser *parser, struct reading *reading, struct error *err)
{
    struct darshan_log *log = &parser->log;
    const struct record_sink *sink = reading->sink;

    if (!*log->job_id || log->start_s == 0 || log->end_s < log->start_s || log->processes == 0)
        return error_set(err, "the log's header lacks jobid, nprocs, start_time or end_time");
    for (size_t i = 0; i < log->file_count; i++) {
        zero_unset_start(&log->files[i]->read);
        zero_unset_start(&log->files[i]->write);
        if (layout_apply(layout_of(log->files[i]), log->files[i], err) < 0)
            return -1;
    }
    for (size_t rank = 0; rank < parser->rank_capacity; rank++)
        log->slowest_s = fmax(log->slowest_s, parser->rank_s[rank]);
    log->slowest_s += parser->shared_s;
    log->digest = hash_text(log->digest, log->command);
    if (check_modules(parser, reading, err) < 0)
        return -1;
    reading->report->jobs++;
    return sink->darshan ? sink->darshan(sink->arg, log, err) : 0;
}

static int take_line(struct parser *parser, struct reading *reading, bool first, struct error *err)
{
    struct lines *lines = &reading->lines;

    if (!lines->terminated && *lines->text != '#')
        return error_set(err, "the file stops in the middle of this line");
    if (!first && starts_with(lines->text, FIRST_LINE)) {
        if (deliver(parser, reading, err) < 0)
            return -1;
        parser_reset(parser);
    }
    return *lines->text == '#' ? take_header(parser, lines->text, err)
                               : take_counter(parser, lines->text, err);
}

static int read_logs(struct reading *reading, struct error *err)
{
    struct parser parser = {.log.digest = HASH_START};
    int status;

    reading->has_comments = true;
    for (bool first = true; (status = reading_next_line(reading, err)) > 0; first = false)
        if ((status = take_line(&parser, reading, first, err)) < 0)
            break;
    if (status == 0)
        status = deliver(&parser, reading, err);
    parser_reset(&parser);
    return status;
}

static bool detect(const struct reading *reading, const char *line)
{
    (void)reading;
    return starts_with(line, FIRST_LINE);
}

const struct format format_darshan = {.name = "Darshan log", .detect = detect, .read = read_logs};
