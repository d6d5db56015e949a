/* libFuzzer's entry to every parser. IOGATE_FUZZ names the target, and tests/slow/fuzz.t has the
 * seeds for each. It works in the current folder. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>
#include <zstd.h>

#include "analysis/storage/observations.h"
#include "common/array.h"
#include "common/jobid_pattern.h"
#include "common/units.h"
#include "knowledgebase/import/import.h"
#include "knowledgebase/jobstats.h"
#include "knowledgebase/series/jobstats_chunk.h"
#include "readers/config.h"
#include "readers/metrics/matrix.h"
#include "readers/slurm/plugin_file.h"
#include "readers/slurm/slurm_conf.h"
#include "readers/slurm/squeue.h"
#include "statefiles/checked_file.h"
#include "statefiles/control.h"
#include "statefiles/decision.h"
#include "statefiles/delayed.h"
#include "statefiles/snapshot.h"
#include "statefiles/tag.h"

#define INPUT "input"

/* `text` is a copy of the input with a NUL behind it. */
typedef void target_fn(char *text, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct error err;

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void write_input(const char *text, size_t size)
{
    FILE *file = fopen(INPUT, "we");

    require(file && fwrite(text, 1, size, file) == size && fclose(file) == 0);
}

static int check_job(void *arg, const struct job_record *job, struct error *error)
{
    (void)arg;
    (void)error;
    require(*job->id && strlen(job->name) <= LINE_MAX_BYTES + 1 && job->nodes > 0);
    require(job->end_s == 0 || job->end_s > job->start_s);
    return 0;
}

static int check_sample(void *arg, const struct counter_sample *sample, struct error *error)
{
    struct target_name target;

    (void)arg;
    (void)error;
    if (sample->kind == COUNTER_BYTES)
        require(target_parse(&target, sample->target) && sample->time_ms >= TIMESTAMP_MIN_MS);
    return 0;
}

static int check_probe(void *arg, const struct probe_sample *probe, struct error *error)
{
    (void)arg;
    (void)error;
    require(probe->time_s > 0 && probe->seconds > 0 && isfinite(probe->seconds));
    require(probe->bytes > 0 && probe->concurrency > 0);
    return 0;
}

static const struct record_sink checks = {
    .job = check_job, .counters = check_sample, .probe = check_probe};

static int64_t fixed_ms(void *arg)
{
    (void)arg;
    return INT64_C(1700000000000);
}

static void check_message(void *arg, const char *message)
{
    (void)arg;
    require(strncmp(message, INPUT ":", strlen(INPUT ":")) == 0);
}

/* Any format that iogate imports or follows: the seeds choose which. */
static void fuzz_input(char *text, size_t size)
{
    struct reader_options imported = {.timezone = "Europe/Berlin"};
    struct reader_options live = {
        .timezone = "UTC", .collector_ms = fixed_ms, .bad_line = check_message};

    if (reader_read_memory(text, size, INPUT, size % 2 ? &live : &imported, &checks, NULL, &err) <
        0)
        require(strncmp(err.text, INPUT ":", strlen(INPUT ":")) == 0);
}

/* The first line is the value of --columns. */
static void fuzz_columns(char *text, size_t size)
{
    char *rows = text;
    struct reader_options options = {.timezone = "UTC", .columns = strsep(&rows, "\n")};

    if (rows)
        reader_read_memory(rows, size - (size_t)(rows - text), INPUT, &options, &checks, NULL,
                           &err);
}

static int check_interval(void *arg, const struct job_interval *interval, struct error *error)
{
    (void)arg;
    (void)error;
    require(interval->start_ms >= TIMESTAMP_MIN_MS && interval->start_ms <= interval->end_ms);
    return 0;
}

/* From text into the knowledge base and out again. */
static void fuzz_store(char *text, size_t size)
{
    struct kb *kb = kb_open(NULL, KB_WRITE, &(struct history_settings){.max_gap_s = 900}, &err);
    struct kb_import *import = kb_import_begin(kb, &err);
    struct record_sink sink = kb_import_sink(import);

    if (reader_read_memory(text, size, INPUT, NULL, &sink, NULL, &err) == 0)
        require(kb_import_commit(import, NULL, &err) == 0);
    kb_import_destroy(import);
    require(kb_job_traffic_each(kb, &(struct kb_traffic_filter){0}, check_interval, NULL, &err) ==
            0);
    kb_close(kb);
}

static void fuzz_matrix(char *text, size_t size)
{
    struct reader_report report = {0};
    struct reading reading = {.sink = &checks, .report = &report};
    struct scrape scrape = {.reading = &reading};

    if (matrix_read(text, size, TIMESTAMP_MIN_MS, &scrape, &err) == 0)
        scrape_deliver(&scrape, NULL, &err);
    else
        matrix_append_error(text, size, &err);
    scrape_clear(&scrape);
}

static void fuzz_config(char *text, size_t size)
{
    write_input(text, size);
    free(config_read(INPUT, false, &err));
}

static void fuzz_slurm_conf(char *text, size_t size)
{
    if (memchr(text, '/', size)) /* an Include must not leave the folder */
        return;
    write_input(text, size);
    slurm_conf_destroy(slurm_conf_read(INPUT, &err));
}

static void fuzz_plugin_file(char *text, size_t size)
{
    write_input(text, size);
    plugin_file_read(INPUT, &(struct plugin_file){0}, &err);
}

static void fuzz_squeue(char *text, size_t size)
{
    struct queue queue = {.text = strndup(text, size)};

    require(queue.text);
    if (squeue_split(&queue, "|", &err) == 0)
        for (size_t i = 0; i < queue.count; i++)
            require(queue.jobs[i].id > 0 && queue.jobs[i].limit_s >= 0);
    squeue_release(&queue);
}

/* The table of `trends --input` and `classify --input`. */
static void fuzz_observations(char *text, size_t size)
{
    const struct observation_columns columns = {"t", "v", "b", "g,k", "k", "a,b", "Europe/Berlin"};
    struct observations set = {0};

    write_input(text, size);
    if (observations_read(&set, INPUT, &columns, &err) < 0)
        require(strncmp(err.text, INPUT ":", strlen(INPUT ":")) == 0);
    for (size_t i = 0; i < set.count; i++)
        require(set.items[i].time_s > 0 && isfinite(set.items[i].value));
    observations_release(&set);
}

static void print_text(FILE *out, const void *text)
{
    fprintf(out, "%s\n", (const char *)text);
}

/* The checksum is made right, so that the lines behind it are reached. */
static void seal(const char *name, const char *kind, const char *text)
{
    require(checked_file_write(".", &(struct checked_file_format){name, kind, 1, false}, print_text,
                               text, &err) == 0);
}

static void fuzz_snapshot(char *text, size_t size)
{
    write_input(text, size);
    snapshot_destroy(snapshot_read_file(INPUT, &err));
    seal(STATE_SNAPSHOT, "snapshot", text);
    snapshot_destroy(snapshot_read(".", &err));
}

static void fuzz_control(char *text, size_t size)
{
    (void)size;
    seal(STATE_CONTROL, "control", text);
    free(control_read(".", &err));
}

static void fuzz_journal(char *text, size_t size)
{
    struct delayed_list list = {0};

    (void)size;
    decision_decode(&(struct decision){0}, text, &err);
    tag_decode(&(struct tag){0}, text, &err);
    mkdir(STATE_CONTROLLER, 0700);
    seal(STATE_DELAYED, "delayed-list", text);
    if (delayed_read(".", &list, &err) == 0)
        delayed_release(&list);
}

/* What people type: the first line as each kind of value, and as a pattern for the rest. */
static void fuzz_values(char *text, size_t size)
{
    const char *value = strsep(&text, "\n");
    double number;

    (void)size;
    units_parse_duration(value, &number);
    units_parse_rate(value, &number);
    tag_parse_pattern(&(struct declaration){0}, value, &err);
    if (text && strlen(value) < SETTINGS_JOBID_PATTERN_SIZE &&
        jobid_pattern_check(value, &err) == 0)
        jobid_pattern_job(value, text);
}

/* The stored encodings, each behind a checksum that is right. */
static void fuzz_stored(char *text, size_t size)
{
    size_t room = ZSTD_compressBound(size) + sizeof(uint32_t);
    uint8_t *data = malloc(room);
    struct block_codec *codec = block_codec_create();
    uLong checksum = crc32_z(0, (uint8_t *)text, size);
    struct samples samples = {0};
    struct jobstats_chunk jobs = {0};

    require(data && codec);
    memcpy(data, text, size);
    for (size_t i = 0; i < sizeof(uint32_t); i++)
        data[size + i] = (uint8_t)(checksum >> 8 * i);
    block_decode(codec, data, size + sizeof(uint32_t), &samples, &err);
    size = ZSTD_compress(data, room, text, size, 1);
    if (jobstats_chunk_decode(&jobs, &(struct chunk){.data = data, .size = size}, &err) == 0)
        jobstats_chunk_normalize(&jobs);
    jobstats_chunk_clear(&jobs);
    samples_clear(&samples);
    block_codec_destroy(codec);
    free(data);
}

static target_fn *chosen_target(void)
{
    static const struct {
        const char *name;
        target_fn *run;
    } targets[] = {
        {"input", fuzz_input},        {"columns", fuzz_columns},    {"store", fuzz_store},
        {"matrix", fuzz_matrix},      {"config", fuzz_config},      {"slurm_conf", fuzz_slurm_conf},
        {"plugin", fuzz_plugin_file}, {"snapshot", fuzz_snapshot},  {"control", fuzz_control},
        {"journal", fuzz_journal},    {"values", fuzz_values},      {"stored", fuzz_stored},
        {"squeue", fuzz_squeue},      {"table", fuzz_observations},
    };
    const char *name = getenv("IOGATE_FUZZ");

    for (size_t i = 0; name && i < ARRAY_LENGTH(targets); i++)
        if (strcmp(name, targets[i].name) == 0)
            return targets[i].run;
    fputs("IOGATE_FUZZ names no target\n", stderr);
    exit(EXIT_FAILURE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = calloc(1, size + 1);

    require(text);
    chosen_target()(memcpy(text, data, size), size);
    free(text);
    return 0;
}
