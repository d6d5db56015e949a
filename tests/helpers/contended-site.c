/* Writes the logs of a simulated site with no gate, and each heavy job's true I/O slowdown:
 * jobs.txt, traffic.csv and truth.csv in the current folder. Stores the true patterns in STATE, in
 * place of mined ones. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/diag.h"
#include "knowledgebase/apps.h"
#include "simulator/workload/generate.h"

struct counters {
    FILE *out;
    const struct cluster_filesystem *filesystem;
    double *bytes;
};

static int write_counters(void *arg, double start_s, double end_s, const double *bytes,
                          struct error *err)
{
    struct counters *counters = arg;

    (void)start_s;
    (void)err;
    for (int i = 0; i < counters->filesystem->osts; i++)
        fprintf(counters->out, "%lld,%s-OST%04x,0,%lld\n", llround(end_s),
                counters->filesystem->name, i, llround(counters->bytes[i] += bytes[i]));
    return 0;
}

static int write_jobs(const struct workload *workload, const struct cluster_outcome *outcomes)
{
    FILE *jobs = fopen("jobs.txt", "w"), *truth = fopen("truth.csv", "w");

    if (jobs && truth) {
        fputs("JobID|User|JobName|NNodes|Submit|Start|End|Timelimit|State\n", jobs);
        fputs("id,io_slowdown\n", truth);
    }
    for (size_t i = 0; jobs && truth && i < workload->cluster.job_count; i++) {
        const struct cluster_job *job = &workload->jobs[i];
        const struct appkey *key = &workload->apps[workload->app_of[i]].key;

        fprintf(jobs, "%u|%s|%s|%u|%.0f|%.0f|%.0f|%.0f|COMPLETED\n", job->id, key->user, key->name,
                job->nodes, job->submit_s, outcomes[i].start_s, outcomes[i].end_s,
                ceil(job->limit_s / 60));
        if (outcomes[i].ideal_io_s > 0)
            fprintf(truth, "%u,%f\n", job->id, outcomes[i].io_s / outcomes[i].ideal_io_s);
    }
    return (jobs ? fclose(jobs) : -1) | (truth ? fclose(truth) : -1);
}

static int write_site(const struct workload *workload, uint64_t seed, struct error *err)
{
    struct counters counters = {fopen("traffic.csv", "w"), &workload->filesystem,
                                calloc(workload->filesystem.osts, sizeof(double))};
    struct cluster_outcome *outcomes = calloc(workload->cluster.job_count, sizeof *outcomes);
    struct cluster_options options = {
        .seed = seed, .on_traffic = write_counters, .traffic_arg = &counters};
    struct cluster_summary summary;
    int status = -1;

    if (counters.out && counters.bytes && outcomes) {
        fputs("time,target,read_bytes,write_bytes\n", counters.out);
        if (cluster_run(&workload->cluster, &options, outcomes, &summary, err) == 0)
            status = write_jobs(workload, outcomes);
    }
    if (counters.out)
        status |= fclose(counters.out);
    free(counters.bytes);
    free(outcomes);
    return status;
}

static int store_patterns(const struct workload *workload, const char *state_dir, struct error *err)
{
    static const struct mining mining = {.method = "truth"};
    struct application *apps = calloc(workload->app_count, sizeof *apps);
    struct kb *kb = kb_open(state_dir, KB_WRITE, &(struct history_settings){.max_gap_s = 900}, err);
    int status = -1;

    for (size_t i = 0; apps && i < workload->app_count; i++) {
        apps[i].pattern = workload->apps[i];
        apps[i].status = workload->apps[i].footprint > 0 ? APP_VALIDATED : APP_LIGHT;
    }
    if (apps && kb)
        status = kb_apps_replace(kb, &mining, apps, workload->app_count, err);
    kb_close(kb);
    free(apps);
    return status;
}

int main(int argc, char **argv)
{
    const struct scenario *scenario = scenarios;
    struct error err = {"cannot write the files"};

    while (argc == 5 && scenario->name && strcmp(scenario->name, argv[1]) != 0)
        scenario++;
    if (argc != 5 || !scenario->name) {
        diag_error("usage: contended-site SCENARIO SEED DAYS STATE");
        return 2;
    }

    uint64_t seed = strtoull(argv[2], NULL, 10);
    struct scenario chosen = *scenario;

    chosen.days = strtod(argv[3], NULL);

    struct workload *workload = workload_generate(&chosen, seed, false, &err);
    int status = workload ? write_site(workload, seed, &err) : -1;

    if (status == 0)
        status = store_patterns(workload, argv[4], &err);
    if (status < 0)
        diag_error("%s", err.text);
    workload_destroy(workload);
    return status < 0;
}
