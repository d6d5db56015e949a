/* iogate mine --slurm: submits the shards and the merge, waits, and reruns what failed. */
#include "admin/mine_slurm.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/array.h"
#include "common/clock.h"
#include "common/diag.h"
#include "common/hash.h"
#include "common/subprocess.h"
#include "common/text.h"
#include "common/units.h"
#include "miner/shards.h"

#define TRIES 2 /* of a failing job, in one call */
#define COMMAND_TIMEOUT_S 120
#define FAILED_POLLS 5 /* in a row: a controller that restarts is no reason to give up */
#define SHORTEST_POLL_S 0.5
#define LONGEST_POLL_S 30
#define POLL_SHARE 0.05 /* of the time waited so far */
#define MAX_EXTRA_OPTIONS 32
#define SCRIPT "job.sh"
#define RESUME "nothing was published; the same command takes up where this one stopped"

struct batch_mining {
    const struct miner *miner;
    const struct mine_slurm_options *options;
    char name[40]; /* of its folder and of its jobs */
    char folder[STATE_DIR_MAX];
    char program[PATH_MAX];
    struct shards_plan plan;
};

/* The name follows from the host and the state folder, so a later call finds folder and jobs again,
 * and two sites can share a work folder. */
static int locate(struct batch_mining *batch, const char *state_dir, struct error *err)
{
    const char *parent = batch->options->work_dir ? batch->options->work_dir : state_dir;
    char host[256] = "", path[PATH_MAX];

    gethostname(host, sizeof host - 1);
    if (!realpath(state_dir, path))
        return error_errno(err, "cannot find %s", state_dir);
    snprintf(batch->name, sizeof batch->name, "iogate-mine-%08" PRIx32,
             (uint32_t)hash_text(hash_text(HASH_START, host), path));
    if (!realpath(parent, path))
        return error_errno(err, "cannot use the work folder %s", parent);
    if (strlen(path) + 1 + strlen(batch->name) >= sizeof batch->folder)
        return error_set(err, "the work folder's path is too long");
    text_append(batch->folder, sizeof batch->folder, "%s/%s", path, batch->name);
    return realpath("/proc/self/exe", batch->program)
               ? 0
               : error_errno(err, "cannot find iogate's own path");
}

/* Everything that varies reaches the job as an argument, so nothing needs quoting. */
static int write_script(const struct batch_mining *batch, struct error *err)
{
    struct state_path path = state_path(batch->folder, SCRIPT);
    FILE *out = fopen(path.text, "we");

    if (out)
        fputs("#!/bin/sh\nexec \"$@\"\n", out);
    return out && fclose(out) == 0 ? 0 : error_errno(err, "cannot write %s", path.text);
}

/* The site's options come first, so they cannot undo ours. `own` has three. */
static int submit(const struct batch_mining *batch, const char *step, const char *const own[3],
                  uint64_t *id, struct error *err)
{
    struct state_path script = state_path(batch->folder, SCRIPT);
    const char *const tail[] = {"--parsable",  "--job-name",   batch->name, "--chdir",
                                batch->folder, own[0],         own[1],      own[2],
                                script.text,   batch->program, "--state",   batch->folder,
                                "mine",        "--step",       step,        NULL};
    const char *argv[1 + MAX_EXTRA_OPTIONS + ARRAY_LENGTH(tail)] = {"sbatch"};
    char extra[4096], *rest = extra;
    size_t count = 1;

    if (!TEXT_COPY(extra, batch->options->sbatch))
        return error_set(err, "--sbatch takes at most %zu bytes", sizeof extra - 1);
    while (rest) {
        const char *word = strsep(&rest, " \t");

        if (*word && count > MAX_EXTRA_OPTIONS)
            return error_set(err, "--sbatch takes at most %d words", MAX_EXTRA_OPTIONS);
        if (*word)
            argv[count++] = word;
    }
    memcpy(argv + count, tail, sizeof tail);

    char *output = subprocess_output(argv, COMMAND_TIMEOUT_S, err);
    if (!output)
        return error_prefix(err, "cannot submit the %s job", step);
    output[strcspn(output, ";\n")] = '\0';

    int rc = units_parse_count(output, id)
                 ? 0
                 : error_set(err, "sbatch printed '%.60s', not a job's id", output);
    free(output);
    return rc;
}

/* Counts the shards that are not done, and lists them as --array does. */
static int list_missing(const struct batch_mining *batch, char *list, size_t size)
{
    int missing = 0;

    *list = '\0';
    for (int first = 0; first < batch->plan.count; first++) {
        int end = first;

        while (end < batch->plan.count && !shards_is_done(batch->folder, end))
            end++;
        if (end > first)
            text_append(list, size, "%s%d", missing ? "," : "", first);
        if (end > first + 1)
            text_append(list, size, "-%d", end - 1);
        missing += end - first;
        first = end;
    }
    return missing;
}

static int submit_missing(const struct batch_mining *batch, struct error *err)
{
    char array[4 * SHARDS_MAX + 16] = "--array=", threads[40],
                                dependency[64] = "--dependency=singleton";
    char *list = array + strlen(array);
    uint64_t id = 0;

    snprintf(threads, sizeof threads, "--cpus-per-task=%d",
             batch->miner->threads ? batch->miner->threads : 1);
    if (write_script(batch, err) < 0)
        return -1;
    if (list_missing(batch, list, sizeof array - strlen(array)) > 0) {
        if (submit(batch, "shard", (const char *[]){array, threads, "--output=shard-%a.log"}, &id,
                   err) < 0)
            return -1;
        printf("submitted shards %s as job %" PRIu64 "\n", list, id);
        snprintf(dependency, sizeof dependency, "--dependency=afterok:%" PRIu64, id);
    }
    if (submit(batch, "merge",
               (const char *[]){dependency, "--kill-on-invalid-dep=yes", "--output=merge.log"}, &id,
               err) < 0)
        return -1;
    printf("submitted the merge as job %" PRIu64 "\n", id);
    fflush(stdout);
    return 0;
}

/* 1 if none of its jobs is in the queue, 0 if one is. */
static int is_over(const struct batch_mining *batch, struct error *err)
{
    char user[16];

    snprintf(user, sizeof user, "%u", (unsigned)geteuid());

    const char *const argv[] = {
        "squeue",      "--noheader", "--all",
        "--format=%i", "--user",     user,
        "--name",      batch->name,  "--states=PENDING,CONFIGURING,RUNNING,SUSPENDED,COMPLETING",
        NULL};
    char *output = subprocess_output(argv, COMMAND_TIMEOUT_S, err);
    int over = output ? *output == '\0' : -1;

    free(output);
    return over;
}

static int wait_for_jobs(const struct batch_mining *batch, struct error *err)
{
    const struct progress_callback *progress = &batch->miner->progress;
    double began_s = clock_steady_s();
    int failures = 0, over;

    while ((over = is_over(batch, err)) <= 0 &&
           (failures = over < 0 ? failures + 1 : 0) < FAILED_POLLS) {
        double pause_s =
            fmin(LONGEST_POLL_S, SHORTEST_POLL_S + POLL_SHARE * (clock_steady_s() - began_s));
        int missing = list_missing(batch, (char[1]){0}, 1);

        progress->report(progress->arg, "shards", (size_t)(batch->plan.count - missing),
                         (size_t)batch->plan.count);
        nanosleep(&(struct timespec){(time_t)pause_s, (long)(fmod(pause_s, 1) * 1e9)}, NULL);
    }
    progress->report(progress->arg, "shards", 0, 0);
    return over < 0 ? error_prefix(err, "cannot see the queue") : 0;
}

/* A folder is resumed only if it mines in the same way, and nothing newer has been mined since. */
static int open_folder(struct batch_mining *batch, struct error *err)
{
    struct shards_plan wanted = shards_plan(batch->miner, batch->options->shards, clock_now_s());
    struct mining mining;
    int over = kb_mining(batch->miner->kb, &mining, err) < 0 ? -1 : is_over(batch, err);

    if (over < 0)
        return -1;
    if (shards_read_plan(batch->folder, &batch->plan, NULL) == 0 &&
        shards_plans_agree(&batch->plan, &wanted) && mining.mined_s < batch->plan.frozen_s) {
        diag_note("resuming the mining of %s", units_time(batch->plan.frozen_s).text);
        return wait_for_jobs(batch, err);
    }
    if (!over)
        return error_set(err,
                         "the jobs of another mining are still queued; wait for them, or run "
                         "`scancel --name %s`",
                         batch->name);
    batch->plan = wanted;
    if (shards_remove(batch->folder, err) < 0)
        return -1;
    return shards_create(batch->miner, &batch->plan, batch->folder, err);
}

static int fail_with_log(const struct batch_mining *batch, struct error *err)
{
    char list[128], name[32] = "merge.log", line[512] = "", last[512] = "";
    int missing = list_missing(batch, list, sizeof list);

    if (missing > 0)
        snprintf(name, sizeof name, "shard-%ld.log", strtol(list, NULL, 10));

    struct state_path path = state_path(batch->folder, name);
    FILE *log = fopen(path.text, "re");

    while (log && fgets(line, sizeof line, log))
        text_copy(last, strcspn(line, "\n") + 1, line);
    if (log)
        fclose(log);
    return error_set(
        err, "%s%s failed: %s %s%s", missing ? "shards " : "the merge", list, path.text,
        log ? "ends with: " : "was not written; do the nodes share this folder (--work-dir)?",
        last);
}

static int run_jobs(const struct batch_mining *batch, struct error *err)
{
    for (int try = 0; !shards_is_merged(batch->folder); try++) {
        if (try > 0) {
            fail_with_log(batch, err);
            if (try == TRIES)
                return -1;
            diag_warning("%s", err->text);
        }
        if (submit_missing(batch, err) < 0 || wait_for_jobs(batch, err) < 0)
            return -1;
    }
    return 0;
}

int mine_slurm(const struct miner *miner, const char *state_dir,
               const struct mine_slurm_options *options, mine_finish_fn *finish, struct error *err)
{
    struct batch_mining batch = {.miner = miner, .options = options};
    struct miner_result result = {0};

    if (locate(&batch, state_dir, err) < 0 || open_folder(&batch, err) < 0)
        return -1;
    if (run_jobs(&batch, err) < 0) {
        diag_note(RESUME);
        return -1;
    }

    int rc = shards_collect(miner, batch.folder, &result, err);
    if (rc == 0)
        rc = finish(miner, state_dir, &result, batch.plan.frozen_s, err);
    miner_result_release(&result);
    if (rc == 0 && shards_remove(batch.folder, err) < 0)
        diag_warning("%s", err->text);
    return rc;
}

int mine_slurm_step(const char *folder, const char *step, struct error *err)
{
    const char *task = getenv("SLURM_ARRAY_TASK_ID"), *cpus = getenv("SLURM_CPUS_PER_TASK");
    uint64_t index, threads;

    if (strcmp(step, "merge") == 0)
        return shards_merge(folder, err);
    if (!task || !units_parse_count(task, &index) || index >= SHARDS_MAX)
        return error_set(err,
                         "a shard takes its number from SLURM_ARRAY_TASK_ID, which holds none");
    if (!cpus || !units_parse_count(cpus, &threads) || threads > INT_MAX)
        threads = 1;
    return shards_run(folder, (int)index, (int)threads, err);
}
