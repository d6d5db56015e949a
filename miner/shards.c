/* The work folder of a mining that is spread over hosts. */
#include "miner/shards.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/hash.h"
#include "common/text.h"
#include "knowledgebase/db/frozen.h"
#include "miner/result_file.h"
#include "statefiles/checked_file.h"
#include "statefiles/control.h"
#include "statefiles/record.h"

/* What a shard or the merge works with: nothing but the folder. */
struct shard_worker {
    struct shards_plan plan;
    struct control *control;
    struct miner miner;
    struct miner_input input;
};

static const struct checked_file_format plan_format = {"plan", "plan", 1, .durable = true};
static const struct field plan_fields[] = {
    FIELD(TEXT, shards_plan, method),     FIELD(INT, shards_plan, count),
    FIELD(FLAG, shards_plan, infer_only), FIELD(U64, shards_plan, settings_hash),
    FIELD(REAL, shards_plan, frozen_s),   {0},
};

struct shards_plan shards_plan(const struct miner *miner, int count, double now_s)
{
    struct shards_plan plan = {"", count, miner->infer_only,
                               settings_hash(HASH_START, miner->settings, ""), now_s};

    TEXT_COPY(plan.method, miner->method->name);
    return plan;
}

bool shards_plans_agree(const struct shards_plan *a, const struct shards_plan *b)
{
    return strcmp(a->method, b->method) == 0 && a->count == b->count &&
           a->infer_only == b->infer_only && a->settings_hash == b->settings_hash;
}

static void print_plan(FILE *out, const void *plan)
{
    record_print_line(out, "plan", plan_fields, plan);
}

static int take_plan(void *plan, const char *line, struct error *err)
{
    return record_has_tag(line, "plan") ? record_parse(line, plan_fields, plan, err) : 0;
}

int shards_read_plan(const char *folder, struct shards_plan *plan, struct error *err)
{
    *plan = (struct shards_plan){0};
    return checked_file_read(folder, &plan_format, take_plan, plan, err);
}

/* The settings travel as a control file, which leaves out the sources and their secrets. */
int shards_create(const struct miner *miner, const struct shards_plan *plan, const char *folder,
                  struct error *err)
{
    struct control *control = control_create();

    if (!control)
        return error_no_memory(err);
    control->settings = *miner->settings;

    int rc = mkdir(folder, 0750) < 0 ? error_errno(err, "cannot create %s", folder)
                                     : control_write(folder, control, err);
    free(control);
    if (rc < 0 || kb_freeze(miner->kb, folder, err) < 0)
        return -1;
    return checked_file_write(folder, &plan_format, print_plan, plan, err);
}

static struct state_path shard_path(const char *folder, int index)
{
    char name[32];

    snprintf(name, sizeof name, "shard-%d", index);
    return state_path(folder, name);
}

bool shards_is_done(const char *folder, int index)
{
    return access(shard_path(folder, index).text, F_OK) == 0;
}

bool shards_is_merged(const char *folder)
{
    return access(state_path(folder, RESULT_FILE).text, F_OK) == 0;
}

/* Close it after a failure too. */
static int worker_open(struct shard_worker *worker, const char *folder, int threads,
                       struct error *err)
{
    struct miner *miner = &worker->miner;

    *worker = (struct shard_worker){.miner.threads = threads};
    if (shards_read_plan(folder, &worker->plan, err) < 0)
        return error_prefix(err, "the work folder must be on a file system that this host shares");
    if (access(state_path(folder, KB_FROZEN_FILE).text, R_OK) < 0)
        return error_errno(err, "cannot read %s/" KB_FROZEN_FILE, folder);
    if (!(worker->control = control_read(folder, err)) ||
        !(miner->method = miner_method_find(worker->plan.method, err)))
        return -1;
    if (!miner->method->export_shard)
        return error_set(err, "the method %s cannot be divided", miner->method->name);
    miner->settings = &worker->control->settings;
    miner->infer_only = worker->plan.infer_only;
    miner->kb = kb_open(folder, KB_READ, &miner->settings->history, err);
    return miner->kb ? miner_input_open(&worker->input, miner, err) : -1;
}

static void worker_close(struct shard_worker *worker)
{
    miner_input_close(&worker->input);
    kb_close(worker->miner.kb);
    free(worker->control);
}

/* The first name is unique, since Slurm may start a requeued shard while its first try lingers. */
static int write_shard(const struct shard_worker *worker, const char *folder, int index,
                       struct error *err)
{
    struct state_path path = shard_path(folder, index), fresh = path;

    text_append(fresh.text, sizeof fresh.text, ".XXXXXX");

    int fd = mkstemp(fresh.text);
    FILE *out = fd < 0 ? NULL : fdopen(fd, "w");
    int rc = out ? worker->miner.method->export_shard(
                       &worker->input, (struct miner_shard){index, worker->plan.count}, out, err)
                 : error_errno(err, "cannot write %s", path.text);

    if (rc == 0 && (fsync(fd) < 0 || rename(fresh.text, path.text) < 0))
        rc = error_errno(err, "cannot write %s", path.text);
    if (out)
        fclose(out);
    else if (fd >= 0)
        close(fd);
    if (rc < 0 && fd >= 0)
        unlink(fresh.text);
    return rc;
}

int shards_run(const char *folder, int index, int threads, struct error *err)
{
    struct shard_worker worker;
    int rc = worker_open(&worker, folder, threads, err) < 0
                 ? -1
                 : write_shard(&worker, folder, index, err);

    worker_close(&worker);
    return rc;
}

static int import_shards(const struct miner_method *method, const struct miner_input *input,
                         const char *folder, int count, struct error *err)
{
    for (int i = 0; i < count; i++) {
        struct state_path path = shard_path(folder, i);
        FILE *in = fopen(path.text, "re");

        if (!in)
            return error_errno(err, "shard %d is not done: cannot read %s", i, path.text);

        int rc = method->import_shard(input, in, err);
        fclose(in);
        if (rc < 0) {
            unlink(path.text);
            return error_prefix(err, "%s", path.text);
        }
    }
    return 0;
}

int shards_merge(const char *folder, struct error *err)
{
    struct miner_result result = {0};
    struct shard_worker worker;
    int rc = -1;

    if (worker_open(&worker, folder, 1, err) == 0 &&
        kb_frozen_allow_burst_cache(worker.miner.kb, err) == 0 &&
        import_shards(worker.miner.method, &worker.input, folder, worker.plan.count, err) == 0 &&
        miner_run(&worker.miner, &result, err) == 0)
        rc = result_file_write(folder, &result, err);
    miner_result_release(&result);
    worker_close(&worker);
    return rc;
}

int shards_collect(const struct miner *miner, const char *folder, struct miner_result *result,
                   struct error *err)
{
    struct shards_plan plan;
    struct miner_input input;

    if (result_file_read(folder, result, err) < 0) {
        unlink(state_path(folder, RESULT_FILE).text); /* so that the merge is run again */
        return -1;
    }
    /* Failing here costs only time, and the result is sound without it. */
    if (miner_input_open(&input, miner, NULL) == 0 && shards_read_plan(folder, &plan, NULL) == 0)
        import_shards(miner->method, &input, folder, plan.count, NULL);
    miner_input_close(&input);
    return 0;
}

/* The plan goes first: a folder without one is never resumed. */
int shards_remove(const char *folder, struct error *err)
{
    DIR *dir = opendir(folder);

    if (!dir)
        return errno == ENOENT ? 0 : error_errno(err, "cannot open %s", folder);
    unlinkat(dirfd(dir), plan_format.name, 0);
    for (const struct dirent *entry; (entry = readdir(dir));)
        unlinkat(dirfd(dir), entry->d_name, 0);
    closedir(dir);
    return rmdir(folder) < 0 ? error_errno(err, "cannot remove %s", folder) : 0;
}
