/* Records in the background. */
#include "daemon/history/recorder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/clock.h"
#include "common/deadline.h"
#include "common/diag.h"
#include "common/text.h"
#include "daemon/history/spool_folder.h"
#include "daemon/load/kb_refresh.h"
#include "daemon/load/peaks.h"
#include "daemon/load/warm_start.h"
#include "knowledgebase/decisions.h"
#include "knowledgebase/import/import.h"

/* A backlog comes faster than it can be stored, so a source that fills the queue is held back. A
 * flush that takes longer than this is stuck, and the load table matters more. */
#define BLOCK_S 3
#define RETRY_S 5
#define URGENT_BYTES (RECORDER_MAX_BYTES * 2 / 5)
#define LAST_WAIT_S 5         /* for a lock, at the stop */
#define LEARNING_BUDGET 25000 /* hours of single OSTs for each flush */
#define REFRESH_EVERY_S 1     /* at most, however often there is a flush */

struct recorder {
    pthread_t thread;
    const char *state_dir;
    struct tracker *tracker;

    pthread_mutex_t mutex;
    pthread_cond_t work, room;
    struct record_queue waiting;
    struct settings wanted;
    bool reconfigure, warm, warming, stop;
    bool failing;
    double block_until_s;
    struct log_limit dropping;

    /* The thread's own: */
    struct settings settings;
    struct kb *kb;
    struct record_queue storing; /* kept until it is stored */
    struct peaks peaks;
    struct kb_refresh refresh;
    double refresh_due_s;
    struct log_limit unstored, unspooled, uncollected, unrefreshed;
};

static int open_kb(struct recorder *recorder, struct error *err)
{
    if (!recorder->kb)
        recorder->kb = kb_open(recorder->state_dir, KB_WRITE, &recorder->settings.history, err);
    return recorder->kb ? 0 : -1;
}

static void close_kb(struct recorder *recorder)
{
    if (recorder->kb)
        kb_close(recorder->kb);
    recorder->kb = NULL;
}

static int store_batch(struct kb *kb, struct record_queue *batch, struct error *err)
{
    struct kb_import_counts counts;
    struct kb_import *import;
    struct record_sink sink;
    int result;

    if (batch->count == 0)
        return 0;
    if (!(import = kb_import_begin(kb, err)))
        return -1;
    sink = kb_import_sink(import);
    result = record_queue_replay(batch, &sink, err);
    if (result == 0 && (result = kb_import_commit(import, &counts, err)) == 0)
        batch->count = batch->size = 0;
    kb_import_destroy(import);
    return result;
}

/* Stores what an earlier flush left, then what has come since. */
static int store_samples(struct recorder *recorder, struct error *err)
{
    struct record_queue emptied;

    if (open_kb(recorder, err) < 0 || store_batch(recorder->kb, &recorder->storing, err) < 0)
        return -1;
    pthread_mutex_lock(&recorder->mutex);
    emptied = recorder->storing;
    recorder->storing = recorder->waiting;
    recorder->waiting = emptied;
    pthread_cond_broadcast(&recorder->room);
    pthread_mutex_unlock(&recorder->mutex);
    return store_batch(recorder->kb, &recorder->storing, err);
}

static void store_the_rest(struct recorder *recorder)
{
    const struct settings *settings = &recorder->settings;
    struct error err;
    size_t added;

    for (size_t i = 0; i < settings->source_count; i++)
        if (settings->sources[i].type == SOURCE_SPOOL &&
            spool_store(settings->sources[i].path, settings->history.timezone, recorder->kb, &err) <
                0)
            diag_limited(&recorder->unspooled, "cannot record the spool yet: %s", err.text);
    if (kb_decisions_collect(recorder->kb, recorder->state_dir, &added, &err) < 0)
        diag_limited(&recorder->uncollected, "cannot record the gate's decisions yet: %s",
                     err.text);
}

static void learn(struct recorder *recorder)
{
    struct clock_pair now = clock_pair_now();
    struct error err;

    if (now.steady_s < recorder->refresh_due_s)
        return;
    recorder->refresh_due_s = now.steady_s + REFRESH_EVERY_S;
    if (peaks_learn(&recorder->peaks, recorder->kb, LEARNING_BUDGET, &err) < 0)
        diag_limited(&recorder->unrefreshed, "cannot learn the OSTs' capacity yet: %s", err.text);
    if (kb_refresh_run(&recorder->refresh, recorder->kb, recorder->tracker, now, &err) < 0)
        diag_limited(&recorder->unrefreshed, "the load table lacks pools, space or OST health: %s",
                     err.text);
}

static bool flush(struct recorder *recorder)
{
    struct error err;

    if (store_samples(recorder, &err) < 0) {
        diag_limited(&recorder->unstored, "cannot record the history, and will try again: %s",
                     err.text);
        close_kb(recorder); /* the file may be replaced before the next try */
        return false;
    }
    if (recorder->failing)
        diag_note("recording the history again");
    store_the_rest(recorder);
    return true;
}

/* Through a handle of its own, which needs no lock that a writer could hold. */
static void warm_tracker(struct recorder *recorder)
{
    const struct load_settings *load = &recorder->settings.load;
    struct error err;
    struct kb *kb = kb_open(recorder->state_dir, KB_READ, &recorder->settings.history, &err);

    if (!kb ||
        kb_refresh_run(&recorder->refresh, kb, recorder->tracker, clock_pair_now(), &err) < 0 ||
        warm_start(kb, recorder->tracker, load->window_s * load->windows, &err) < 0)
        diag_warning("the load table starts without its history: %s", err.text);
    if (kb)
        kb_close(kb);
}

static bool is_urgent(const struct recorder *recorder)
{
    return recorder->stop || recorder->reconfigure ||
           (!recorder->failing && recorder->waiting.size >= URGENT_BYTES);
}

/* One flush, and what was asked for with it. Called with the mutex, which it drops meanwhile. */
static void work(struct recorder *recorder)
{
    bool reconfigure = recorder->reconfigure, warming = recorder->warm;
    bool stopping = recorder->stop, stored;

    recorder->reconfigure = recorder->warm = false;
    recorder->block_until_s = clock_steady_s() + BLOCK_S;
    if (reconfigure)
        recorder->settings = recorder->wanted;
    pthread_mutex_unlock(&recorder->mutex);
    if (reconfigure)
        close_kb(recorder);
    stored = flush(recorder);
    if (warming)
        warm_tracker(recorder);
    if (stored && !stopping)
        learn(recorder);
    pthread_mutex_lock(&recorder->mutex);
    recorder->warming = recorder->warm;
    recorder->failing = !stored;
    recorder->block_until_s = stored ? INFINITY : 0;
    pthread_cond_broadcast(&recorder->room);
}

static void *run(void *arg)
{
    struct recorder *recorder = arg;
    bool last;

    warm_tracker(recorder);
    pthread_mutex_lock(&recorder->mutex);
    recorder->warming = recorder->warm;
    do {
        double pause_s, due_s;

        last = recorder->stop;
        work(recorder);
        pause_s = recorder->settings.history.flush_interval_s;
        due_s = clock_steady_s() + (recorder->failing ? fmin(pause_s, RETRY_S) : pause_s);
        while (!is_urgent(recorder) && deadline_cond_wait(&recorder->work, &recorder->mutex, due_s))
            continue;
    } while (!last);
    pthread_mutex_unlock(&recorder->mutex);
    close_kb(recorder);
    return NULL;
}

struct recorder *recorder_start(const char *state_dir, const struct settings *settings,
                                struct tracker *tracker, struct error *err)
{
    struct recorder *recorder = calloc(1, sizeof *recorder);
    int cause;

    if (!recorder) {
        error_format(err, "out of memory");
        return NULL;
    }
    recorder->state_dir = state_dir;
    recorder->tracker = tracker;
    recorder->settings = *settings;
    recorder->warming = true;
    recorder->block_until_s = clock_steady_s() + BLOCK_S;
    pthread_mutex_init(&recorder->mutex, NULL);
    deadline_cond_init(&recorder->work);
    deadline_cond_init(&recorder->room);
    if ((cause = pthread_create(&recorder->thread, NULL, run, recorder)) == 0)
        return recorder;
    error_format(err, "cannot start the recording thread: %s", strerror(cause));
    free(recorder);
    return NULL;
}

void recorder_configure(struct recorder *recorder, const struct settings *settings, bool warm)
{
    pthread_mutex_lock(&recorder->mutex);
    recorder->wanted = *settings;
    recorder->reconfigure = true;
    recorder->warm |= warm;
    recorder->warming |= warm;
    pthread_cond_signal(&recorder->work);
    pthread_mutex_unlock(&recorder->mutex);
}

bool recorder_is_warming(struct recorder *recorder)
{
    bool warming;

    pthread_mutex_lock(&recorder->mutex);
    warming = recorder->warming;
    pthread_mutex_unlock(&recorder->mutex);
    return warming;
}

void recorder_add(struct recorder *recorder, enum queue_kind kind, const void *record)
{
    bool is_traffic =
        kind == QUEUE_COUNTERS && ((const struct counter_sample *)record)->kind == COUNTER_BYTES;
    size_t room_bytes = is_traffic ? RECORDER_MAX_BYTES : RECORDER_MAX_BYTES / 2;
    struct record_queue *waiting = &recorder->waiting;
    size_t before_bytes;

    pthread_mutex_lock(&recorder->mutex);
    while (waiting->size >= room_bytes && !recorder->failing &&
           deadline_cond_wait(&recorder->room, &recorder->mutex, recorder->block_until_s))
        continue;
    before_bytes = waiting->size;
    if (waiting->size >= room_bytes || record_queue_add(waiting, kind, record) < 0)
        diag_limited(&recorder->dropping,
                     "the history will have a gap: %zu records wait for the knowledge base, so new "
                     "%s are not recorded",
                     waiting->count, is_traffic ? "ones" : "job_stats and other counters");
    else if (before_bytes < URGENT_BYTES && waiting->size >= URGENT_BYTES)
        pthread_cond_signal(&recorder->work);
    pthread_mutex_unlock(&recorder->mutex);
}

int recorder_finish(struct recorder *recorder, struct error *err)
{
    size_t lost;

    if (!recorder)
        return 0;
    kb_stop_waiting(clock_steady_s() + LAST_WAIT_S);
    pthread_mutex_lock(&recorder->mutex);
    recorder->stop = true;
    pthread_cond_signal(&recorder->work);
    pthread_mutex_unlock(&recorder->mutex);
    pthread_join(recorder->thread, NULL);
    pthread_mutex_lock(&recorder->mutex);
    lost = recorder->waiting.count + recorder->storing.count;
    pthread_mutex_unlock(&recorder->mutex);
    return lost ? error_set(err, "%zu record%s could not be stored", lost, text_plural(lost)) : 0;
}

void recorder_destroy(struct recorder *recorder)
{
    if (!recorder)
        return;
    free(recorder->waiting.bytes);
    free(recorder->storing.bytes);
    peaks_release(&recorder->peaks);
    free(recorder);
}
