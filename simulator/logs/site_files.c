/* A generated site as files. */
#include "simulator/logs/site_files.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TRUTH,
    JOBS,
    TRAFFIC,
    OUTPUTS
};
static const char *const output_names[OUTPUTS] = {"truth.json", "jobs.txt", "traffic.csv"};

struct site_file {
    char path[PATH_MAX];
    FILE *file;
};

static int check_written(const struct site_file *output, int result, struct error *err)
{
    return result < 0 ? error_errno(err, "cannot write %s", output->path) : 0;
}

static int write_job(void *arg, const struct job_record *job, struct error *err)
{
    const struct site_file *output = (struct site_file *)arg + JOBS;
    int result =
        fprintf(output->file,
                "%s|%s|%s|%" PRIu32 "|%" PRId64 "|%" PRId64 "|%" PRId64 "|%" PRId64 "|%s|%s\n",
                job->id, job->user, job->partition, job->nodes, job->submit_s, job->start_s,
                job->end_s, job->limit_s / 60, job->state, job->name);

    return check_written(output, result, err);
}

static int write_counters(void *arg, const struct counter_sample *sample, struct error *err)
{
    const struct site_file *output = (struct site_file *)arg + TRAFFIC;
    int result =
        fprintf(output->file, "%" PRId64 ",%s,%" PRIu64 ",%" PRIu64 "\n", sample->time_ms / 1000,
                sample->target, sample->read_bytes, sample->write_bytes);

    return check_written(output, result, err);
}

/* The number of members that could not be added. */
static int add_pattern(json_t *object, const struct site_app *app)
{
    json_t *volumes;
    int failed = -json_object_update_new(
        object,
        json_pack("{sf sf sf si}", "period_s", app->period_s, "burst_bytes", app->burst_bytes,
                  "burst_bytes_per_s", app->burst_bytes_per_s, "footprint", app->footprint));

    if (app->startup_read_bytes > 0)
        failed -=
            json_object_set_new(object, "startup_read_bytes", json_real(app->startup_read_bytes));
    if (app->volume_count == 0)
        return failed;
    volumes = json_array();
    for (int i = 0; i < app->volume_count; i++)
        failed -= json_array_append_new(volumes, json_real(app->volumes_bytes[i]));
    failed -= json_object_set_new(object, "compute_s", json_real(app->compute_s));
    return failed - json_object_set_new(object, "burst_volumes", volumes);
}

static int write_app(const struct site_file *output, const struct site_app *app, struct error *err)
{
    json_t *object =
        json_pack("{ss ss sI ss}", "user", app->key.user, "name", app->key.name, "nodes",
                  (json_int_t)app->key.nodes, "kind", site_kind_name(app->kind));
    int status;

    if (!object || (app->footprint > 0 && add_pattern(object, app) > 0))
        status = error_set(err, "cannot describe '%s' in JSON", app->key.name);
    else
        status = check_written(output, json_dumpf(object, output->file, 0), err);
    json_decref(object);
    return status;
}

static int write_truth(const struct site *site, const struct site_file *output, struct error *err)
{
    size_t count;
    const struct site_app *apps = site_apps(site, &count);

    fputs("[", output->file);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ",\n" : "\n", output->file);
        if (write_app(output, &apps[i], err) < 0)
            return -1;
    }
    return check_written(output, fputs("\n]\n", output->file), err);
}

int site_print_truth(const struct site *site, FILE *out, struct error *err)
{
    struct site_file output = {.path = "the truth", .file = out};

    return write_truth(site, &output, err);
}

static int write_all(const struct site *site, struct site_file *outputs, struct error *err)
{
    struct record_sink sink = {.arg = outputs, .job = write_job, .counters = write_counters};

    if (write_truth(site, &outputs[TRUTH], err) < 0)
        return -1;
    fputs("JobIDRaw|User|Partition|NNodes|Submit|Start|End|TimelimitRaw|State|JobName\n",
          outputs[JOBS].file);
    fputs("time,target,read_bytes,write_bytes\n", outputs[TRAFFIC].file);
    return site_stream(site, &sink, err);
}

static int create_folders(const char *dir, struct error *err)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/", dir);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) < 0 && errno != EEXIST)
            return error_errno(err, "cannot create %s", path);
        *slash = '/';
    }
    return 0;
}

static int open_all(struct site_file *outputs, const char *dir, struct error *err)
{
    for (int i = 0; i < OUTPUTS; i++)
        if (!*dir || snprintf(outputs[i].path, PATH_MAX, "%s/%s", dir, output_names[i]) >= PATH_MAX)
            return error_set(err, "the folder's name is empty or too long");
    if (access(outputs[TRUTH].path, F_OK) < 0)
        for (int i = JOBS; i < OUTPUTS; i++)
            if (access(outputs[i].path, F_OK) == 0)
                return error_set(err, "%s is not part of a generated site: choose another folder",
                                 outputs[i].path);
    if (create_folders(dir, err) < 0)
        return -1;
    for (int i = 0; i < OUTPUTS; i++)
        if (!(outputs[i].file = fopen(outputs[i].path, "we")))
            return error_errno(err, "cannot create %s", outputs[i].path);
    return 0;
}

int site_write_files(const struct site *site, const char *dir, struct error *err)
{
    struct site_file outputs[OUTPUTS] = {0};
    int status = open_all(outputs, dir, err), opened = 0;

    if (status == 0)
        status = write_all(site, outputs, err);
    for (; opened < OUTPUTS && outputs[opened].file; opened++)
        if (fclose(outputs[opened].file) != 0 && status == 0)
            status = check_written(&outputs[opened], -1, err);
    while (status < 0 && opened-- > 0)
        unlink(outputs[opened].path);
    return status;
}
