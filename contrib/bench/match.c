/* What a forecast costs the controller: match DIR [HISTORIES]. Each history is a user, name and
 * node count with five runs. A child writes the file, so that the memory shown is the reader's
 * alone. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common/diag.h"
#include "common/state.h"
#include "policy/match.h"

#define ASKS 1000000
#define PREPARED 65536
#define PROGRAMS_OF_USER 50

struct job_names {
    char user[16], name[40];
    uint32_t nodes;
};

static double cpu_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void name_job(struct job_names *job, int program, const char *prefix, int serial)
{
    int own = program % PROGRAMS_OF_USER;

    snprintf(job->user, sizeof job->user, "user%d", program / PROGRAMS_OF_USER);
    snprintf(job->name, sizeof job->name, "%s_%c%c_%04d", prefix, 'g' + own / 10, 'g' + own % 10,
             serial);
    job->nodes = 1U << program % 7;
}

static int write_history(const char *folder, int histories, struct error *err)
{
    struct io_history *history = io_history_create(NULL);
    int status = history ? state_create(folder, err) : error_no_memory(err);

    for (int i = 0; status == 0 && i < 5 * histories; i++) {
        struct job_names job;

        name_job(&job, i % histories, "simulation", 1);
        if (io_history_add(history,
                           &(struct ended_job){job.user, job.name, NULL, job.nodes, 1.7e9 + i,
                                               1.7e9 + i + 3600, 1e9, 1e6 * i, NAN}) < 0)
            status = error_no_memory(err);
    }
    if (status == 0)
        status = io_history_write(folder, history, err);
    io_history_destroy(history);
    return status;
}

static void time_asks(const struct match_sources *sources, int histories, const char *title,
                      const char *prefix, int serial)
{
    static struct job_names jobs[PREPARED];
    struct pattern demand;
    double start_s;
    int known = 0;

    for (int i = 0; i < PREPARED; i++)
        name_job(&jobs[i], (int)(i * 7919LL % histories), prefix, serial);
    start_s = cpu_s();
    for (int i = 0; i < ASKS; i++) {
        const struct job_names *job = &jobs[i % PREPARED];

        match_demand(sources,
                     &(struct match_job){job->user, job->name, .nodes = {job->nodes, job->nodes}},
                     &demand);
        known += demand.runs > 0;
    }
    printf("%-20s %.2f us a forecast; %d%% had evidence\n", title, 1e6 * (cpu_s() - start_s) / ASKS,
           known / (ASKS / 100));
}

int main(int argc, char **argv)
{
    int histories = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 100000, status = 1;
    struct error err = {"usage: match DIR [HISTORIES]"};
    struct io_history *history = NULL;
    struct settings *settings;
    struct rusage usage;

    if (argc > 1 && histories > 0 && fork() == 0)
        _exit(write_history(argv[1], histories, &err) < 0 ? (diag_error("%s", err.text), 1) : 0);
    if (wait(&status) < 0 || status != 0 || !(history = io_history_read(argv[1], &err))) {
        diag_error("%s", err.text);
        return 1;
    }
    getrusage(RUSAGE_SELF, &usage);
    printf("%d histories read in %.2f CPU s, with a peak of %ld MB\n", histories, cpu_s(),
           usage.ru_maxrss / 1024);
    if ((settings = settings_create())) {
        struct match_sources sources = {settings, .history = history};

        time_asks(&sources, histories, "the same name", "simulation", 1);
        time_asks(&sources, histories, "a new serial number", "simulation", 2);
        time_asks(&sources, histories, "a new name", "postprocess", 1);
    }
    free(settings);
    io_history_destroy(history);
    return 0;
}
