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
#define FAILING_OPEN "admitting every job"

struct keeper {
    struct gate_state books; /* first, so that each pointer converts to the other */
    struct worker *worker;
    struct logging_alarm hung; /* the hooks' own: Slurm calls them one at a time */

    pthread_mutex_t mutex; /* guards `books` and this paragraph */
    double refreshed_s;
    bool thread_hangs;
    bool touched;
    struct journal_queue outbox;

    /* The thread's own. */
    struct inputs inputs;
    struct load_view *view;
    struct error load_problem;
    struct delayed_list published;
    double published_s;
    double clock_offset_s;
    struct logging_alarm failing_open;
    struct logging_alarm journal;
    struct logging_alarm list;
};

static struct keeper *keeper_of(struct gate_state *books)
{
    return (struct keeper *)books;
}

/* Returns true if what may wait has changed wholesale. */
static bool take_in_files(struct keeper *keeper)
{
    struct gate_state *books = &keeper->books;
    struct control *control = inputs_poll_control(&keeper->inputs);
    struct uid_index *uid_index = NULL;
    bool replace = inputs_poll_catalog(&keeper->inputs, &uid_index);
    struct uid_index *outdated = replace ? books->uid_index : NULL;
    bool changed = outdated || uid_index || (control && control->mode != books->mode);

    pthread_mutex_lock(&keeper->mutex);
    if (control) {
        gate_set_control(books->gate, control);
        books->mode = control->mode;
        books->policy = control->settings.policy;
        keeper->touched |= control->revision != keeper->published.control_revision;
        keeper->published.control_revision = control->revision;
    }
    if (replace)
        books->uid_index = uid_index;
    books->needs_rescan |= changed;
    keeper->touched |= changed;
    pthread_mutex_unlock(&keeper->mutex);
    uid_index_destroy(outdated);
    free(control);
    return changed;
}

/* Returns true if a delayed job may now go. */
static bool take_in_load(struct keeper *keeper)
{
    struct error *problem = &keeper->load_problem;
    struct load_view *view = loadtable_read(keeper->inputs.state_dir, clock_steady_s(), problem);
    struct declared_limits limits;
    bool may_go;

    declared_survey(&limits, view);
    if (view)
        TEXT_COPY(problem->text, view->stale ? "the load table is stale: is iogated running?" : "");
    pthread_mutex_lock(&keeper->mutex);
    if (view)
        keeper->books.limits = limits;
    gate_set_load(keeper->books.gate, view, problem->text);
    may_go = gate_review(keeper->books.gate, clock_now_s());
    keeper->touched |= may_go;
    keeper->refreshed_s = clock_steady_s();
    pthread_mutex_unlock(&keeper->mutex);
    load_view_destroy(keeper->view);
    keeper->view = view;
    return may_go;
}

static void write_journal(struct keeper *keeper)
{
    struct journal_queue outbox;

    pthread_mutex_lock(&keeper->mutex);
    outbox = keeper->outbox;
    keeper->outbox = (struct journal_queue){0};
    pthread_mutex_unlock(&keeper->mutex);
    journal_queue_deliver(&outbox, keeper->inputs.state_dir, &keeper->journal);
}

/* Waits are kept by the wall clock, as Slurm's times are. A step forward ends them early, and the
 * gate sees to it that a step back lengthens none beyond the maximum delay. */
static void watch_clock(struct keeper *keeper)
{
    double offset_s = clock_now_s() - clock_steady_s();
    double step_s = offset_s - keeper->clock_offset_s;

    if (keeper->clock_offset_s != 0 && fabs(step_s) > CLOCK_STEP_S)
        logging_info("the clock stepped %s by %s, which moves the release of delayed jobs",
                     step_s > 0 ? "forward" : "back", units_duration(round(fabs(step_s))).text);
    keeper->clock_offset_s = offset_s;
}

static bool collect_delayed(void *arg, const struct decision *decision)
{
    if (decision_blocks_start(decision))
        journal_queue_append(arg, decision);
    return true;
}

static void write_list(struct keeper *keeper, const char *problem)
{
    struct delayed_list *list = &keeper->published;
    struct decisions delayed = {0};
    struct error err = {""};
    bool due = clock_steady_s() - keeper->published_s >= DELAYED_HEARTBEAT_S / 2.0 ||
               strncmp(problem, list->failing_open, sizeof list->failing_open - 1) != 0;

    pthread_mutex_lock(&keeper->mutex);
    due |= keeper->touched;
    keeper->touched = false;
    if (due && keeper->books.mode == MODE_ENFORCE && keeper->books.uid_index)
        gate_each_pending(keeper->books.gate, collect_delayed, &delayed);
    pthread_mutex_unlock(&keeper->mutex);
    if (!due)
        return;
    journal_queue_name_users(&delayed);
    list->written_s = clock_now_s();
    list->mode = keeper->books.mode;
    list->snapshot_mined_s = uid_index_mined_s(keeper->books.uid_index);
    if (*list->failing_open)
        list->failing_open_s += clock_steady_s() - keeper->published_s;
    TEXT_COPY(list->failing_open, problem);
    list->jobs = delayed.items;
    list->count = delayed.count;
    delayed_write(keeper->inputs.state_dir, list, &err);
    logging_alarm(&keeper->list, "unable to publish the delayed list", err.text);
    keeper->published_s = clock_steady_s();
    list->jobs = NULL;
    free(delayed.items);
}

/* Only this thread changes the mode and the catalog, so it reads them without the lock. */
static void run_round(void *arg, bool last)
{
    struct keeper *keeper = arg;
    const char *problem = "";
    bool wake;

    if (last) {
        write_journal(keeper);
        return;
    }
    watch_clock(keeper);
    wake = take_in_files(keeper);
    wake |= take_in_load(keeper);
    if (wake && keeper->published_s > 0) /* a controller that is starting schedules anyway */
        schedule(true);
    if (keeper->books.mode != MODE_OFF) {
        problem = inputs_problem(&keeper->inputs);
        problem = *problem ? problem : keeper->load_problem.text;
        inputs_warn_of_users(&keeper->inputs, keeper->books.uid_index);
    }
    logging_alarm(&keeper->failing_open, FAILING_OPEN, problem);
    write_journal(keeper);
    write_list(keeper, problem);
}

static void destroy(struct keeper *keeper)
{
    if (!keeper)
        return;
    gate_destroy(keeper->books.gate);
    uid_index_destroy(keeper->books.uid_index);
    load_view_destroy(keeper->view);
    idmap_clear(&keeper->books.planned);
    journal_queue_clear(&keeper->outbox);
    pthread_mutex_destroy(&keeper->mutex);
    free(keeper);
}

struct gate_state *gate_state_open(const char *role)
{
    struct keeper *keeper = calloc(1, sizeof *keeper);
    struct error err = {"out of memory"};

    if (keeper) {
        pthread_mutex_init(&keeper->mutex, NULL);
        inputs_init(&keeper->inputs);
        keeper->refreshed_s = clock_steady_s();
        keeper->books.gate = gate_create();
    }
    if (keeper && keeper->books.gate)
        keeper->worker = worker_start("iogate-gate", run_round, keeper, &err);
    if (keeper && keeper->worker) {
        logging_info("%s has started, with the state folder %s", role, keeper->inputs.state_dir);
        return &keeper->books;
    }
    logging_alarm(&(struct logging_alarm){0}, FAILING_OPEN, err.text);
    destroy(keeper);
    return NULL;
}

void gate_state_close(struct gate_state *books)
{
    if (books && worker_stop(keeper_of(books)->worker))
        destroy(keeper_of(books));
}

void gate_state_lock(struct gate_state *books)
{
    struct keeper *keeper = keeper_of(books);
    bool hangs;

    pthread_mutex_lock(&keeper->mutex);
    hangs = clock_steady_s() - keeper->refreshed_s > WORKER_HUNG_S;
    books->needs_rescan |= hangs != keeper->thread_hangs;
    keeper->thread_hangs = hangs;
    books->active = !hangs && books->mode != MODE_OFF;
    books->now_s = clock_now_s();
}

void gate_state_unlock(struct gate_state *books)
{
    struct keeper *keeper = keeper_of(books);
    bool hangs = keeper->thread_hangs;

    pthread_mutex_unlock(&keeper->mutex);
    logging_alarm(&keeper->hung, FAILING_OPEN,
                  hangs ? "the gate's thread hangs: check the state folder's file system and "
                          "the lookup of user names"
                        : "");
}

void gate_state_record(struct gate_state *books, const struct decision *decision)
{
    struct keeper *keeper = keeper_of(books);

    journal_queue_add_decision(&keeper->outbox, decision);
    keeper->touched = true;
}

void gate_state_record_tag(struct gate_state *books, const struct tag *tag)
{
    journal_queue_add_tag(&keeper_of(books)->outbox, tag);
}

void gate_state_touch(struct gate_state *books)
{
    keeper_of(books)->touched = true;
}
