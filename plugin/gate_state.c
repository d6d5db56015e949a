/* The gate's private memory, and the thread that keeps it fresh and publishes it. */
#include "plugin/gate_state.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/text.h"
#include "common/units.h"
#include "loadtable/reader.h"
#include "plugin/compat.h"
#include "plugin/inputs.h"
#include "plugin/journal_queue.h"
#include "plugin/worker.h"
#include "statefiles/delayed.h"

#define CLOCK_STEP_S 5
#define HIDING_RECORDS 20
#define FULL_PASS_INTERVAL_S 2
#define FAILING_OPEN "admitting every job"
#define THREAD_HANGS "the gate's thread hangs: check the state folder's file system"

struct gate_thread {
    struct gate_state state; /* first, so that each pointer converts to the other */
    struct worker *worker;
    struct logging_alarm hung; /* the hooks' own: Slurm calls them one at a time */

    struct inputs inputs; /* its mutex guards `state` and this paragraph too */
    double refreshed_s;
    double clock_offset_s; /* of the wall clock from the steady one */
    double unlogged_step_s;
    bool thread_hangs;
    bool list_outdated;
    struct journal_queue queue;

    /* The thread's own. */
    struct load_view *view;
    double view_s; /* the time that its ages are as of */
    struct user_names names;
    struct error load_problem;
    struct delayed_list published;
    double published_s;
    size_t delayed_records; /* in the last list */
    double full_pass_s;
    struct logging_alarm failing_open;
    struct logging_alarm journal;
    struct logging_alarm list;
};

static struct gate_thread *thread_of(struct gate_state *state)
{
    return (struct gate_thread *)state;
}

static void update_state(void *arg, const struct control *control, bool rescan)
{
    struct gate_thread *thread = arg;
    struct gate_state *state = &thread->state;

    if (control) {
        gate_set_control(state->gate, control);
        state->mode = control->mode;
        state->policy = control->settings.policy;
        thread->list_outdated |= control->revision != thread->published.control_revision;
        thread->published.control_revision = control->revision;
    }
    state->control = thread->inputs.current;
    state->uid_index = thread->inputs.uid_index;
    state->needs_rescan |= rescan;
    thread->list_outdated |= rescan;
}

/* The time, under the mutex. Waits are kept by the wall clock, as Slurm's times are. A step forward
 * ends them early; a step back must not make them longer. */
static double read_clock(struct gate_thread *thread)
{
    struct clock_pair now = clock_pair_now();
    double offset_s = now.epoch_s - now.steady_s;
    double step_s = thread->clock_offset_s != 0 ? offset_s - thread->clock_offset_s : 0;

    thread->clock_offset_s = offset_s;
    thread->unlogged_step_s += step_s;
    if (step_s < -CLOCK_STEP_S) {
        gate_shift_clock(thread->state.gate, step_s);
        thread->list_outdated = true;
    }
    return now.epoch_s;
}

/* Slurm times its passes by the wall clock, and no plugin can make it run one sooner. */
static void log_clock_step(double step_s)
{
    if (step_s > CLOCK_STEP_S)
        logging_info(
            "the clock stepped forward by %s, which brings the release of delayed jobs nearer",
            units_duration(round(step_s)).text);
    if (step_s < -CLOCK_STEP_S)
        logging_info(
            "the clock stepped back by %s: no wait gets longer, but Slurm itself may start "
            "no queued job for that long",
            units_duration(round(-step_s)).text);
}

static size_t count_known(const struct load_view *view)
{
    size_t count = 0;

    for (size_t i = 0; view && i < view->count; i++)
        count += view->osts[i].known;
    for (size_t i = 0; view && i < view->filesystem_count; i++)
        count += view->filesystems[i].metadata_known;
    return count;
}

/* While iogated restarts there is no table, and then one without counters. The last good one stays
 * in use for as long as it knows more, which it no longer does once it is stale. Returns the one
 * to free. */
static struct load_view *keep_better_view(struct gate_thread *thread, struct load_view *read,
                                          double steady_s)
{
    struct load_view *kept = thread->view;

    if (kept)
        load_view_age(kept, steady_s - thread->view_s);
    thread->view_s = steady_s;
    if (count_known(kept) > count_known(read))
        return read;
    thread->view = read;
    return kept;
}

/* Returns true if a delayed job may now go. */
static bool refresh_load(struct gate_thread *thread)
{
    double steady_s = clock_steady_s();
    struct error unread = {""};
    struct load_view *view = loadtable_read(thread->inputs.state_dir, steady_s, &unread);
    const char *problem = view ? "" : unread.text;
    double step_s;
    bool may_go;

    pthread_mutex_lock(&thread->inputs.mutex);
    view = keep_better_view(thread, view, steady_s);
    if (thread->view) {
        declared_limits_set(&thread->state.limits, thread->view);
        problem = thread->view->stale ? "the load table is stale: is iogated running?" : "";
    }
    TEXT_COPY(thread->load_problem.text, problem);
    gate_set_load(thread->state.gate, thread->view, problem);
    may_go = gate_review(thread->state.gate, read_clock(thread));
    step_s = thread->unlogged_step_s;
    thread->unlogged_step_s = 0;
    thread->list_outdated |= may_go;
    thread->refreshed_s = clock_steady_s();
    pthread_mutex_unlock(&thread->inputs.mutex);
    load_view_destroy(view);
    log_clock_step(step_s);
    return may_go;
}

static void write_journal(struct gate_thread *thread)
{
    struct journal_queue queue;

    pthread_mutex_lock(&thread->inputs.mutex);
    queue = thread->queue;
    thread->queue = (struct journal_queue){0};
    pthread_mutex_unlock(&thread->inputs.mutex);
    journal_queue_name_users(&queue.decisions, &thread->names);
    journal_queue_deliver(&queue, thread->inputs.state_dir, &thread->journal);
}

static bool collect_delayed(void *list, const struct decision *decision)
{
    if (decision_blocks_start(decision))
        delayed_add(list, decision);
    return true;
}

/* After a submission or a job's end, Slurm tries only the first default_queue_depth jobs, and a
 * campaign's delayed jobs can be all of those. */
static bool needs_full_pass(struct gate_thread *thread)
{
    bool changed;

    if (thread->delayed_records < HIDING_RECORDS ||
        clock_steady_s() - thread->full_pass_s < FULL_PASS_INTERVAL_S)
        return false;
    pthread_mutex_lock(&thread->inputs.mutex);
    changed = thread->state.queue_changed;
    thread->state.queue_changed = false;
    pthread_mutex_unlock(&thread->inputs.mutex);
    if (changed)
        thread->full_pass_s = clock_steady_s();
    return changed;
}

static void write_list(struct gate_thread *thread, const char *problem)
{
    struct delayed_list *list = &thread->published;

    struct error err = {""};
    bool due = clock_steady_s() - thread->published_s >= DELAYED_HEARTBEAT_S / 2.0 ||
               strncmp(problem, list->failing_open, sizeof list->failing_open - 1) != 0;

    pthread_mutex_lock(&thread->inputs.mutex);
    due |= thread->list_outdated;
    thread->list_outdated = false;
    if (due && thread->state.mode == MODE_ENFORCE && thread->state.uid_index)
        gate_each_pending(thread->state.gate, collect_delayed, list);
    pthread_mutex_unlock(&thread->inputs.mutex);
    if (!due)
        return;
    journal_queue_name_users(&(struct decisions){.items = list->jobs, .count = list->count},
                             &thread->names);
    thread->delayed_records = list->count + list->member_count;
    list->written_s = clock_now_s();
    list->mode = thread->state.mode;
    list->snapshot_mined_s = uid_index_mined_s(thread->state.uid_index);
    if (*list->failing_open)
        list->failing_open_s += clock_steady_s() - thread->published_s;
    TEXT_COPY(list->failing_open, problem);

    delayed_write(thread->inputs.state_dir, list, &err);
    logging_alarm(&thread->list, "unable to publish the delayed list", err.text);
    thread->published_s = clock_steady_s();
    delayed_release(list);
}

/* Only this thread changes the mode and the snapshot, so it reads them without the lock. */
static void run_round(void *arg, bool last)
{
    struct gate_thread *thread = arg;
    const char *problem = "";
    uint64_t revision;
    bool wake;

    if (last) {
        write_journal(thread);
        return;
    }
    revision = thread->published.control_revision;
    wake = inputs_refresh(&thread->inputs, update_state, thread);
    /* A release may be of any job, and a review looks only at each campaign's first. */
    wake |= thread->delayed_records > 0 && revision != thread->published.control_revision;
    wake |= needs_full_pass(thread);
    wake |= refresh_load(thread);
    if (wake && thread->published_s > 0) /* a controller that is starting schedules anyway */
        schedule(true);
    if (thread->state.mode != MODE_OFF) {
        problem = inputs_problem(&thread->inputs);
        problem = *problem ? problem : thread->load_problem.text;
        inputs_warn(&thread->inputs);
    }
    logging_alarm(&thread->failing_open, FAILING_OPEN, problem);
    write_journal(thread);
    write_list(thread, problem);
}

static void destroy(struct gate_thread *thread)
{
    if (!thread)
        return;
    gate_destroy(thread->state.gate);
    load_view_destroy(thread->view);
    idmap_clear(&thread->state.planned);
    idmap_clear(&thread->state.qos_names);
    idmap_clear(&thread->state.queued);
    idmap_clear(&thread->names.by_uid);
    user_lookup_clear(&thread->names.lookup);
    journal_queue_clear(&thread->queue);
    inputs_clear(&thread->inputs);
    free(thread);
}

struct gate_state *gate_state_open(const char *role)
{
    struct gate_thread *thread = calloc(1, sizeof *thread);
    struct error err = {"out of memory"};

    if (thread) {
        inputs_init(&thread->inputs);
        thread->refreshed_s = clock_steady_s();
        thread->state.gate = gate_create();
    }
    if (thread && thread->state.gate)
        thread->worker = worker_start("iogate-gate", run_round, thread, &err);
    if (thread && thread->worker) {
        logging_info("%s has started, with the state folder %s", role, thread->inputs.state_dir);
        return &thread->state;
    }
    logging_alarm(&(struct logging_alarm){0}, FAILING_OPEN, err.text);
    destroy(thread);
    return NULL;
}

void gate_state_close(struct gate_state *state)
{
    if (state && worker_stop(thread_of(state)->worker))
        destroy(thread_of(state));
}

void gate_state_lock(struct gate_state *state)
{
    struct gate_thread *thread = thread_of(state);
    bool hangs;

    pthread_mutex_lock(&thread->inputs.mutex);
    hangs = clock_steady_s() - thread->refreshed_s > WORKER_HUNG_S;
    if (hangs && !thread->thread_hangs) /* the load would never go stale */
        gate_set_load(state->gate, NULL, THREAD_HANGS);
    thread->thread_hangs = hangs;
    state->active = state->mode != MODE_OFF;
    state->now_s = read_clock(thread);
}

void gate_state_unlock(struct gate_state *state)
{
    struct gate_thread *thread = thread_of(state);
    bool hangs = thread->thread_hangs;

    pthread_mutex_unlock(&thread->inputs.mutex);
    logging_alarm(&thread->hung, FAILING_OPEN, hangs ? THREAD_HANGS : "");
}

void gate_state_record(struct gate_state *state, const struct decision *decision)
{
    struct gate_thread *thread = thread_of(state);

    journal_queue_add_decision(&thread->queue, decision);
    thread->list_outdated = true;
}

void gate_state_record_tag(struct gate_state *state, const struct tag *tag)
{
    journal_queue_add_tag(&thread_of(state)->queue, tag);
}

void gate_state_republish(struct gate_state *state)
{
    thread_of(state)->list_outdated = true;
}
