/* From the knowledge base to the I/O history. */
#include "knowledgebase/ended_jobs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/clock.h"
#include "knowledgebase/db/db.h"
#include "knowledgebase/decisions.h"
#include "knowledgebase/newest.h"
#include "knowledgebase/server_bytes.h"
#include "statefiles/pattern.h"

#define LOCK_WAIT_S 30
/* Below this a claim is light whatever the servers saw, so their counters are not read for it. */
#define TRIVIAL_BYTES_PER_S 1e5

struct run_collector {
    struct kb *kb;
    struct ended_runs *runs;
    int64_t has_tags;
};

/* A run's strings lie one after the other in one allocation, which starts with its id. */
static int add_run(void *arg, const struct job_record *job, const struct job_io *io,
                   struct error *err)
{
    const struct run_collector *collector = arg;
    struct ended_runs *runs = collector->runs;
    char app[TAG_APP_SIZE];
    int tagged = collector->has_tags ? kb_tagged_app(collector->kb, job, app, err) : 0;
    const char *texts[] = {job->id, job->user, tagged > 0 ? app : job->name, io->filesystem};
    size_t size = 0;
    char *copy;

    if (tagged < 0)
        return -1;
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++)
        size += strlen(texts[i]) + 1;
    if (ARRAY_RESERVE(runs->items, runs->capacity, runs->count + 1) < 0 || !(copy = malloc(size)))
        return error_no_memory(err);
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++) {
        char *next = stpcpy(copy, texts[i]) + 1;

        texts[i] = copy;
        copy = next;
    }
    runs->items[runs->count++] = (struct ended_run){
        .job = {texts[1], texts[2], texts[3], job->nodes, (double)job->start_s, (double)job->end_s,
                io->read_bytes, io->write_bytes, io->metadata_ops},
        .id = texts[0],
        .source = io->source,
    };
    return 0;
}

static int limit_claims(struct kb *kb, bool keep, struct ended_runs *runs, struct error *err)
{
    struct server_bytes *servers = NULL;
    int status = 0;

    for (size_t i = 0; status == 0 && i < runs->count; i++) {
        struct ended_job *job = &runs->items[i].job;
        double claim = job->read_bytes + job->write_bytes, bytes = claim;

        if (runs->items[i].source != IO_SACCT ||
            claim <= TRIVIAL_BYTES_PER_S * (job->end_s - job->start_s))
            continue;
        if (!servers && !(servers = server_bytes_open(kb, keep, err)))
            return -1;
        status = server_bytes_limit(servers, job->start_s, job->end_s, &bytes, err);
        job->read_bytes *= bytes / claim;
        job->write_bytes *= bytes / claim;
    }
    server_bytes_close(servers);
    return status;
}

static int compare_ends(const void *a, const void *b)
{
    const struct ended_run *left = *(const struct ended_run *const *)a;
    const struct ended_run *right = *(const struct ended_run *const *)b;

    if (left->job.end_s != right->job.end_s)
        return left->job.end_s < right->job.end_s ? -1 : 1;
    return (left > right) - (left < right);
}

int kb_ended_runs(struct kb *kb, int64_t from_s, bool keep, struct ended_runs *runs,
                  struct error *err)
{
    struct run_collector collector = {kb, runs, 0};

    *runs = (struct ended_runs){0};
    if (db_integer(kb, db_query(kb, err, "SELECT 1 FROM tag LIMIT 1", ""), &collector.has_tags,
                   err) < 0 ||
        kb_job_io_each(kb, &(struct kb_job_filter){.from_s = from_s}, keep, add_run, &collector,
                       err) < 0 ||
        limit_claims(kb, keep, runs, err) < 0)
        return -1;
    if (!(runs->by_end = calloc(runs->count + 1, sizeof(struct ended_run *))))
        return error_no_memory(err);
    for (size_t i = 0; i < runs->count; i++)
        runs->by_end[i] = &runs->items[i];
    qsort(runs->by_end, runs->count, sizeof(struct ended_run *), compare_ends);
    return 0;
}

void ended_runs_release(struct ended_runs *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        free((char *)runs->items[i].id);
    free(runs->items);
    free(runs->by_end);
    *runs = (struct ended_runs){0};
}

static int add_forgotten(struct kb *kb, const struct appkey_rules *rules,
                         struct io_history *history, struct error *err)
{
    sqlite3_stmt *row = db_query(kb, err, "SELECT line FROM override WHERE NOT pinned", "");
    int status;

    while ((status = db_row(kb, row, err)) > 0) {
        struct pattern pattern = {0};
        struct appkey rekeyed;

        record_parse(db_text(row, 0), pattern_fields, &pattern, NULL);
        appkey_of_job(&rekeyed, rules, pattern.key.user, pattern.key.name, pattern.key.nodes);
        if (io_history_forget(history, &pattern.key) < 0 ||
            io_history_forget(history, &rekeyed) < 0) {
            sqlite3_reset(row);
            return error_no_memory(err);
        }
    }
    return status;
}

/* Counted from the newest run, so that an old log still forecasts; but not from a future one. */
static int oldest_end_s(struct kb *kb, double max_age_s, int64_t *from_s, struct error *err)
{
    int64_t start_ms;
    int status = newest_ms(kb, "SELECT max(start_s) * 1000 FROM job WHERE start_s <= ?1 / 1000",
                           NULL, &start_ms, err);

    *from_s = (int64_t)fmax(0, fmin((double)start_ms / 1000, clock_now_s()) - max_age_s);
    return status;
}

static int fill_history(struct kb *kb, const struct settings *settings, struct io_history *history,
                        struct error *err)
{
    struct ended_runs runs = {0};
    int64_t from_s;
    int status = oldest_end_s(kb, settings->forecast.max_age_s, &from_s, err);

    if (status >= 0)
        status = kb_ended_runs(kb, from_s, true, &runs, err);
    for (size_t i = 0; status == 0 && i < runs.count; i++)
        if (io_history_add(history, &runs.by_end[i]->job) < 0)
            status = error_no_memory(err);
    ended_runs_release(&runs);
    return status < 0 ? -1 : add_forgotten(kb, &settings->names, history, err);
}

int kb_recent_jobs_fingerprint(struct kb *kb, int64_t *fingerprint, struct error *err)
{
    return db_integer(kb,
                      db_query(kb, err,
                               "SELECT count(*) + sum(end_s) FROM job"
                               " WHERE start_s > (SELECT max(start_s) FROM job WHERE start_s <= ?)"
                               " - 31 * 86400",
                               "d", clock_now_s()),
                      fingerprint, err);
}

/* Reading under the lock too means that the last history written holds the newest runs. */
int kb_io_history_publish(struct kb *kb, const char *state_dir, const struct settings *settings,
                          struct error *err)
{
    int lock = state_lock(state_dir, STATE_IO_HISTORY, LOCK_WAIT_S, err);
    struct io_history *history;
    int status;

    if (lock < 0)
        return -1;
    history = io_history_create(&settings->names);
    status = history ? fill_history(kb, settings, history, err) : error_no_memory(err);
    if (status == 0 && (io_history_user_count(history) > 0 ||
                        access(state_path(state_dir, STATE_IO_HISTORY).text, F_OK) == 0))
        status = io_history_write(state_dir, history, err);
    io_history_destroy(history);
    close(lock);
    return status;
}
