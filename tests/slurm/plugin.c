/* What a real slurmctld cannot be made to show: the plugins' use of Slurm's locks, threads and
 * will-run test, and their lookups of users over minutes. The few calls that this code makes of
 * Slurm, the clock and the directory service are replaced here; any other crashes the test. */
#include <pwd.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/text.h"
#include "loadtable/writer.h"
#include "plugin/dispatch.h"
#include "plugin/inputs.h"
#include "plugin/reconcile.h"
#include "plugin/will_run.h"
#include "statefiles/snapshot.h"
#include "tests/lib/unit.h"

#define ANN 1001
#define BOB 1002
#define CAPACITY_BYTES_PER_S 500e6

static char state_dir[] = "/tmp/iogate-plugin.XXXXXX";
static struct error err;

/* ---- Stand-ins */

static atomic_int skipped_s;
static atomic_int lookups_of_ann;
static atomic_bool directory_is_down;
static atomic_bool bob_exists;
static int will_run_tests;
static slurmdb_qos_rec_t qos;
static job_record_t *queued_job;

compat_list job_list;
slurm_conf_t slurm_conf;
time_t last_job_update;
bitstr_t *idle_node_bitmap;
node_record_t **node_record_table_ptr;
#if COMPAT_RELEASE < 2311
bool test_config;
#endif

int __real_clock_gettime(clockid_t id, struct timespec *now); /* NOLINT(*-reserved-*, cert-*) */
int __wrap_clock_gettime(clockid_t id, struct timespec *now); /* NOLINT(*-reserved-*, cert-*) */
int __wrap_clock_gettime(clockid_t id, struct timespec *now)  /* NOLINT(*-reserved-*, cert-*) */
{
    int status = __real_clock_gettime(id, now);

    now->tv_sec += id == CLOCK_BOOTTIME ? skipped_s : 0;
    return status;
}

int getpwnam_r(const char *name, struct passwd *entry, char *buffer, size_t size,
               struct passwd **found)
{
    bool ann = strcmp(name, "ann") == 0;

    lookups_of_ann += ann;
    text_copy(buffer, size, name);
    *entry = (struct passwd){.pw_name = buffer, .pw_uid = ann ? ANN : BOB};
    *found = !directory_is_down && (ann || bob_exists) ? entry : NULL;
    return 0;
}

/* The QOS is whole only under the lock: outside it, an update from slurmdbd is under way. */
void assoc_mgr_lock(assoc_mgr_lock_t *locks)
{
    static char name[8];

    assert_int_equal(locks->qos, READ_LOCK);
    qos =
        (slurmdb_qos_rec_t){.id = 7, .name = strcpy(name, "urgent"), .flags = QOS_FLAG_NO_RESERVE};
}

void assoc_mgr_unlock(assoc_mgr_lock_t *locks)
{
    (void)locks;
    memcpy(qos.name, "freed", sizeof "freed");
    qos.flags = 0;
}

job_record_t *find_job_record(uint32_t job_id)
{
    return queued_job && queued_job->job_id == job_id ? queued_job : NULL;
}

void log_var(const log_level_t level, const char *format, ...)
{
    (void)level;
    (void)format;
}

bool will_run_now(struct will_run_cache *cache, const struct components *components,
                  struct node_range nodes[JOBREC_MAX_COMPONENTS])
{
    (void)cache;
    (void)components;
    (void)nodes;
    will_run_tests++;
    return false;
}

/* ---- Fixtures */

static void publish_snapshot(void)
{
    struct pattern patterns[2] = {{.filesystem = "scratch",
                                   .runs = 5,
                                   .period_s = 300,
                                   .burst_bytes = 30e9,
                                   .burst_bytes_per_s = 300e6,
                                   .footprint = 1,
                                   .runtime_s = 3600}};
    struct snapshot *snapshot;

    patterns[1] = patterns[0];
    appkey_make(&patterns[0].key, "ann", "heavy", 1);
    appkey_make(&patterns[1].key, "bob", "heavy", 1);
    snapshot = snapshot_create(patterns, 2, clock_now_s());
    assert_int_equal(snapshot_write(state_dir, snapshot, &err), 0);
    snapshot_destroy(snapshot);
}

static struct loadtable_writer *publish_load(bool busy)
{
    struct load_ost ost = {.name = "scratch-OST0000",
                           .filesystem = "scratch",
                           .known = true,
                           .capacity_bytes_per_s = CAPACITY_BYTES_PER_S,
                           .write_bytes_per_s = busy * CAPACITY_BYTES_PER_S,
                           .mean_bytes_per_s = busy * CAPACITY_BYTES_PER_S,
                           .band_share = {!busy, busy}};
    struct load_view view = {
        .span_s = 1200, .bands = 2, .osts = &ost, .count = 1, .stale_after_s = 1800};
    struct loadtable_writer *writer = loadtable_writer_create(state_dir, &err);

    assert_int_equal(loadtable_publish(writer, &view, clock_steady_s(), &err), 0);
    return writer;
}

static job_record_t *heavy_job(void)
{
    static job_record_t job;
    static __typeof__(*job.details) details = {.min_nodes = 1};

    job = (job_record_t){
        .job_id = 1, .user_id = ANN, .name = "heavy", .batch_flag = 1, .details = &details};
    return &job;
}

static bool is_recognised(const struct inputs *inputs, uint32_t uid)
{
    return uid_index_find(inputs->uid_index, uid, "heavy", (struct node_range){1, 1}) != NULL;
}

static int set_up(void **state)
{
    (void)state;
    directory_is_down = bob_exists = false;
    lookups_of_ann = will_run_tests = 0;
    publish_snapshot();
    return 0;
}

/* ---- Tests */

static void a_departed_user_reloads_nothing_and_is_found_on_return(void **state)
{
    struct inputs inputs;

    (void)state;
    inputs_init(&inputs);
    assert_true(inputs_refresh(&inputs, NULL, NULL));
    assert_string_equal(uid_index_unknown_user(inputs.uid_index), "bob");
    skipped_s += 301;
    assert_false(inputs_refresh(&inputs, NULL, NULL));
    assert_int_equal(lookups_of_ann, 1);
    bob_exists = true;
    assert_false(inputs_refresh(&inputs, NULL, NULL));
    skipped_s += 301;
    assert_true(inputs_refresh(&inputs, NULL, NULL));
    assert_true(is_recognised(&inputs, ANN) && is_recognised(&inputs, BOB));
    assert_null(uid_index_unknown_user(inputs.uid_index));
    inputs_clear(&inputs);
}

static void an_outage_of_the_directory_loses_no_user(void **state)
{
    struct inputs inputs;

    (void)state;
    inputs_init(&inputs);
    inputs_refresh(&inputs, NULL, NULL);
    directory_is_down = true;
    skipped_s += 301;
    inputs_refresh(&inputs, NULL, NULL);
    assert_true(is_recognised(&inputs, ANN));
    publish_snapshot();
    assert_true(inputs_refresh(&inputs, NULL, NULL));
    assert_true(is_recognised(&inputs, ANN));
    inputs_clear(&inputs);
}

static void a_qos_is_read_under_the_association_lock(void **state)
{
    static struct gate_state gate_state;
    job_record_t *job = heavy_job();

    (void)state;
    job->qos_ptr = &qos;
    assert_int_equal(jobrec_qos_flags(job), QOS_FLAG_NO_RESERVE);
    assert_string_equal(jobrec_describe(&gate_state, job, &(struct pattern){0}, 1).qos, "urgent");
    idmap_clear(&gate_state.qos_names);
}

static void a_request_bounds_the_node_count(void **state)
{
    static const struct {
        struct node_request request;
        struct node_range nodes;
    } cases[] = {
        {{0}, {1, 1}},
        {{NO_VAL, NO_VAL, NO_VAL, NO_VAL, NO_VAL16, NO_VAL16, NULL}, {1, 1}},
        {{.min_nodes = 1, .tasks = 1, .min_cpus = 64, .cpus_per_task = 64}, {1, 1}},
        {{.min_nodes = 1, .tasks = 8}, {1, 8}},
        {{.min_nodes = 3}, {3, 3}},
        {{.min_nodes = 2, .max_nodes = 4, .tasks = 64}, {2, 4}},
        {{.tasks = 9, .tasks_per_node = 4}, {3, 9}},
        {{.min_cpus = 8, .cpus_per_task = 2}, {1, 4}},
        {{.tres_per_job = "gres/gpu:16"}, {1, UINT32_MAX}},
    };

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct node_range nodes = jobrec_estimate_nodes(&cases[i].request);

        assert_int_equal(nodes.least, cases[i].nodes.least);
        assert_int_equal(nodes.most, cases[i].nodes.most);
    }
}

static void only_a_job_that_would_be_delayed_gets_the_will_run_test(void **state)
{
    (void)state;
    for (int busy = 0; busy <= 1; busy++) {
        struct loadtable_writer *writer = publish_load(busy);
        struct dispatch *dispatch = dispatch_create();

        assert_true(dispatch_admits(dispatch, heavy_job(), false));
        assert_int_equal(will_run_tests, busy);
        dispatch_destroy(dispatch);
        loadtable_writer_destroy(writer);
    }
}

/* Only backfill's tests are evaluated, which shows in the will-run test. */
static void a_thread_is_backfill_only_while_it_has_that_name(void **state)
{
    struct loadtable_writer *writer = publish_load(true);
    struct dispatch *dispatch = dispatch_create();
    const char *const names[] = {"worker", "bckfl", "worker"};

    (void)state;
    for (int i = 0; i < 3; i++) {
        prctl(PR_SET_NAME, names[i]);
        will_run_tests = 0;
        dispatch_reconcile(dispatch);
        dispatch_admits(dispatch, heavy_job(), true);
        assert_int_equal(will_run_tests, i == 1);
    }
    dispatch_destroy(dispatch);
    loadtable_writer_destroy(writer);
}

/* A user goes by the uid until the snapshot or the history has the name. */
static void a_campaign_stays_the_same_when_its_user_gets_a_name(void **state)
{
    static struct gate_state gate_state;
    struct pattern before = {.key = {"1001", "new", 1}}, after = {.key = {"ann", "new", 1}};
    job_record_t *job = heavy_job();
    uint64_t campaign = jobrec_describe(&gate_state, job, &before, 1).campaign;

    (void)state;
    assert_true(jobrec_describe(&gate_state, job, &after, 1).campaign == campaign);
    job->user_id = BOB;
    assert_true(jobrec_describe(&gate_state, job, &after, 1).campaign != campaign);
}

static bool count_pending(void *count, const struct decision *decision)
{
    (void)decision;
    ++*(int *)count;
    return true;
}

/* Whether ann's job "new" of one node, once decided about as `key`, is kept by a reconciliation. */
static bool stays_pending(struct appkey key)
{
    struct gate_state *gate_state = gate_state_open("the test");
    struct pattern pattern = {.key = key, .basis = BASIS_NONE, .steady = true};
    struct decision decision;
    struct gate_job asked;
    int count = 0;

    queued_job = heavy_job();
    queued_job->name = "new";
    queued_job->priority = 1;
    gate_state_lock(gate_state);
    asked = jobrec_describe(gate_state, queued_job, &pattern, key.nodes);
    gate_ask(gate_state->gate, &asked, gate_state->now_s, &decision);
    gate_note(gate_state->gate, &asked, gate_state->now_s, &decision);
    reconcile_jobs(gate_state);
    gate_each_pending(gate_state->gate, count_pending, &count);
    gate_state_unlock(gate_state);
    gate_state_close(gate_state);
    return count == 1;
}

/* A job that is forgotten begins its wait again. */
static void only_a_changed_job_is_forgotten(void **state)
{
    (void)state;
    assert_true(stays_pending((struct appkey){"ann", "new", 1}));
    assert_false(stays_pending((struct appkey){"ann", "old", 1}));
    assert_true(stays_pending((struct appkey){"1001", "new", 1}));
    assert_true(stays_pending((struct appkey){"ann", "new", 8})); /* a partition's MinNodes */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_departed_user_reloads_nothing_and_is_found_on_return, set_up),
        cmocka_unit_test_setup(an_outage_of_the_directory_loses_no_user, set_up),
        cmocka_unit_test(a_qos_is_read_under_the_association_lock),
        cmocka_unit_test(a_request_bounds_the_node_count),
        cmocka_unit_test_setup(only_a_job_that_would_be_delayed_gets_the_will_run_test, set_up),
        cmocka_unit_test_setup(a_thread_is_backfill_only_while_it_has_that_name, set_up),
        cmocka_unit_test(a_campaign_stays_the_same_when_its_user_gets_a_name),
        cmocka_unit_test_setup(only_a_changed_job_is_forgotten, set_up),
    };
    int failed;

    if (!mkdtemp(state_dir) || setenv("IOGATE_STATE", state_dir, 1) < 0)
        return 1;
    failed = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(state_path(state_dir, STATE_SNAPSHOT).text);
    rmdir(state_dir);
    return failed;
}
