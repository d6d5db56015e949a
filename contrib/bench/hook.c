/* The CPU time of one decision, without Slurm: hook STATE USER
 * Uses the folder's load table and control file, and leaves its snapshot there: 10,000 applications
 * of USER, of which the first is called "heavy". Prints "FIGURE MICROSECONDS" lines. */
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "common/array.h"
#include "common/clock.h"
#include "common/diag.h"
#include "loadtable/reader.h"
#include "plugin/uid_index.h"
#include "policy/gate.h"
#include "statefiles/snapshot.h"

#define APPLICATIONS 10000
#define RUNNING 200
#define WAITING 50
#define ROUNDS 200
#define REVIEWS 20
#define ASKS_PER_LOAD 1000 /* the plugin renews the load each second, which empties the caches */

static struct pattern *patterns;

static double cpu_us(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

static int publish(const char *state_dir, const char *user, struct error *err)
{
    struct snapshot *snapshot;
    int status;

    if (!(patterns = calloc(APPLICATIONS, sizeof *patterns)))
        return error_no_memory(err);
    for (int i = 0; i < APPLICATIONS; i++) {
        char name[32] = "heavy";

        if (i > 0)
            snprintf(name, sizeof name, "model%d", i);
        patterns[i] = (struct pattern){.filesystem = "scratch",
                                       .runs = 5,
                                       .period_s = 300 + i % 600,
                                       .footprint = 128 >> i % 5,
                                       .runtime_s = 3600};
        patterns[i].burst_bytes_per_s = 300e6 * patterns[i].footprint;
        patterns[i].burst_bytes = 60 * patterns[i].burst_bytes_per_s;
        appkey_make(&patterns[i].key, user, name, 1);
    }
    snapshot = snapshot_create(patterns, APPLICATIONS, clock_now_s());
    status = snapshot ? snapshot_write(state_dir, snapshot, err) : error_no_memory(err);
    snapshot_destroy(snapshot);
    return status;
}

/* The dearer kind of unknown job: its user has heavy applications. */
static void time_unknown(const struct uid_index *uid_index, uint32_t uid)
{
    double start_us = cpu_us();
    int found = 0;

    for (int i = 0; i < ROUNDS * ASKS_PER_LOAD; i++)
        found +=
            uid_index_find(uid_index, uid, "postprocess-run", (struct node_range){1, 1}) != NULL;
    printf("unknown %.3f\n", (cpu_us() - start_us) / (ROUNDS * ASKS_PER_LOAD - found));
}

static void decide(struct gate *gate, const struct uid_index *uid_index, uint32_t uid, uint32_t id)
{
    struct gate_job job = {.id = id, .group_id = id, .limit_s = 3600};
    double now_s = clock_now_s();
    struct decision decision;

    job.pattern = uid_index_find(uid_index, uid, patterns[id].key.name, (struct node_range){1, 1});
    gate_ask(gate, &job, now_s, &decision);
    gate_note(gate, &job, now_s, &decision);
}

static void time_heavy(struct gate *gate, const struct uid_index *uid_index, uint32_t uid,
                       const struct load_view *view)
{
    double first_us = 0, later_us = 0;

    for (uint32_t id = 1; id <= RUNNING; id++) {
        const struct gate_job job = {.id = id, .group_id = id, .pattern = &patterns[id]};

        gate_started(gate, &job, clock_now_s() - 10.0 * id, false);
    }
    for (int round = 0; round < ROUNDS; round++) {
        gate_set_load(gate, view, "");
        first_us -= cpu_us();
        for (uint32_t i = 0; i < WAITING; i++)
            decide(gate, uid_index, uid, RUNNING + 1 + i);
        first_us += cpu_us();
        later_us -= cpu_us();
        for (uint32_t i = 0; i < ASKS_PER_LOAD; i++)
            decide(gate, uid_index, uid, RUNNING + 1 + i % WAITING);
        later_us += cpu_us();
    }
    printf("heavy %.3f\n", later_us / (ROUNDS * ASKS_PER_LOAD));
    printf("heavy-new-load %.3f\n", first_us / (ROUNDS * WAITING));
}

struct decisions {
    struct decision *items;
    size_t count, capacity;
};

static bool collect(void *arg, const struct decision *decision)
{
    struct decisions *list = arg;

    if (decision_blocks_start(decision) &&
        ARRAY_RESERVE(list->items, list->capacity, list->count + 1) == 0)
        list->items[list->count++] = *decision;
    return true;
}

/* What the gate's thread does under the hooks' mutex: a review each second, and a copy of the
 * delayed list whenever that has changed. A job of every application waits. */
static void time_mutex(struct control *control, const struct uid_index *uid_index, uint32_t uid,
                       const struct load_view *view)
{
    struct gate *gate = gate_create();
    struct decisions list = {0};
    double review_us = 0, copy_us = 0;

    if (!gate)
        return;
    control->settings.policy.max_delayed_jobs = APPLICATIONS;
    gate_set_control(gate, control);
    gate_set_load(gate, view, "");
    for (uint32_t id = 1; id < APPLICATIONS; id++)
        decide(gate, uid_index, uid, id);
    for (int round = 0; round < REVIEWS; round++) {
        review_us -= cpu_us();
        gate_set_load(gate, view, "");
        gate_review(gate, clock_now_s());
        review_us += cpu_us();
        free(list.items);
        list = (struct decisions){0};
        copy_us -= cpu_us();
        gate_each_pending(gate, collect, &list);
        copy_us += cpu_us();
    }
    printf("review-of-%zu-delayed %.0f\n", list.count, review_us / REVIEWS);
    printf("list-of-%zu-delayed %.0f\n", list.count, copy_us / REVIEWS);
    free(list.items);
    gate_destroy(gate);
}

int main(int argc, char **argv)
{
    const struct passwd *user = argc == 3 ? getpwnam(argv[2]) : NULL;
    uint32_t uid = user ? user->pw_uid : 0;
    struct error err = {"usage: hook STATE USER"};
    struct uid_index *uid_index = NULL;
    struct control *control = NULL;
    struct load_view *view = NULL;
    struct gate *gate = gate_create();
    bool ready =
        user && gate && publish(argv[1], argv[2], &err) == 0 &&
        (uid_index = uid_index_load(argv[1], NULL, NULL, &(struct user_lookup){0}, &err)) &&
        (control = control_read(argv[1], &err)) &&
        (view = loadtable_read(argv[1], clock_steady_s(), &err));

    if (ready) {
        gate_set_control(gate, control);
        time_unknown(uid_index, uid);
        time_heavy(gate, uid_index, uid, view);
        time_mutex(control, uid_index, uid, view);
    } else {
        diag_error("%s", err.text);
    }
    gate_destroy(gate);
    load_view_destroy(view);
    uid_index_destroy(uid_index);
    free(control);
    free(patterns);
    return !ready;
}
