/* Asks sstat about a few running jobs each round, and keeps their means. */
#include "daemon/load/sstat_poller.h"

#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/deadline.h"
#include "common/diag.h"
#include "readers/slurm/sstat.h"
#include "statefiles/control.h"
#include "statefiles/delayed.h"

#define ROUNDS_PER_RECENT_SPAN 3 /* 15 s apart, by default */
#define LEAST_ROUND_S 1
#define SQUEUE_TIMEOUT_S 30
/* A job may end just as it is asked about. After this many failures in a row, though, the cause is
 * lasting, and Slurm is asked less and less often. */
#define TOLERATED_FAILURES 3
#define LONGEST_PAUSE_S 900

struct sstat_poller {
    pthread_t thread;
    const char *state_dir;
    struct tracker *tracker;
    int stop_fd;
    _Atomic double round_s;
    atomic_int jobs_per_minute; /* 0 while sstat is not needed */

    /* The thread's own: */
    struct idmap jobs;  /* struct sstat_job */
    struct idmap means; /* struct job_mean */
    double allowance;   /* of jobs to ask about */
    int failures;
    struct log_limit failure;
};

struct job_mean {
    double start_s, read_s;
    double decayed_bytes_per_s;
};

static bool gate_is_running(const char *state_dir)
{
    struct delayed_list gate;

    if (delayed_read(state_dir, &gate, NULL) < 0)
        return false;
    free(gate.jobs);
    return delayed_is_current(&gate, clock_now_s()) && gate.mode != MODE_OFF;
}

static struct load_job row_of(const struct sstat_job *job, struct job_mean *mean)
{
    double bytes_per_s = job->read_bytes_per_s + job->write_bytes_per_s;
    double measured_s = fmax(job->interval_s, job->read_s - job->start_s);

    if (mean->start_s != job->start_s)
        *mean = (struct job_mean){.start_s = job->start_s};
    if (mean->read_s != job->read_s)
        mean->decayed_bytes_per_s +=
            (bytes_per_s - mean->decayed_bytes_per_s) * -expm1(-job->interval_s / LOAD_JOB_DECAY_S);
    mean->read_s = job->read_s;
    return (struct load_job){
        .job_id = job->id,
        .source = LOAD_SOURCE_SSTAT,
        .measured_s = measured_s,
        .mean_bytes_per_s = mean->decayed_bytes_per_s / -expm1(-measured_s / LOAD_JOB_DECAY_S),
        .bytes_per_s = bytes_per_s,
        .read_bytes_per_s = job->read_bytes_per_s,
    };
}

static void publish_rows(struct sstat_poller *poller)
{
    struct load_job *rows = calloc(poller->jobs.count + 1, sizeof *rows);
    size_t count = 0;

    for (size_t i = poller->means.count; i-- > 0;)
        if (!idmap_find(&poller->jobs, poller->means.entries[i].id))
            idmap_remove(&poller->means, poller->means.entries[i].id);
    for (size_t i = 0; rows && i < poller->jobs.count; i++) {
        const struct sstat_job *job = poller->jobs.entries[i].object;
        struct job_mean *mean;

        if (job->read_s > 0 && (mean = idmap_obtain(&poller->means, job->id, sizeof *mean)))
            rows[count++] = row_of(job, mean);
    }
    tracker_sstat(poller->tracker, rows, count, clock_steady_s());
}

static int measure(struct sstat_poller *poller, size_t most, struct error *err)
{
    struct queue queue;
    int result = squeue_read_within(&queue, SQUEUE_TIMEOUT_S, &poller->stop_fd, err);

    if (result == 0)
        result = sstat_choose(&poller->jobs, &queue, most, clock_now_s(), err);
    squeue_release(&queue);
    if (result == 0 && (result = sstat_read(&poller->jobs, &poller->stop_fd, err)) == 0)
        publish_rows(poller);
    return result;
}

static void run_round(struct sstat_poller *poller)
{
    int jobs_per_minute = poller->jobs_per_minute;
    struct error err;
    double most;

    if (jobs_per_minute == 0 && poller->jobs.count > 0) {
        idmap_clear(&poller->jobs);
        publish_rows(poller);
    }
    if (jobs_per_minute == 0 || !gate_is_running(poller->state_dir))
        return;
    poller->allowance = modf(poller->allowance + jobs_per_minute * poller->round_s / 60, &most);
    if (most == 0)
        return;
    if (measure(poller, (size_t)most, &err) == 0)
        poller->failures = 0;
    else if (++poller->failures > TOLERATED_FAILURES)
        diag_limited(&poller->failure,
                     "running jobs are not measured: %s; collect job_stats, or set "
                     "load.sstat_per_minute to 0",
                     err.text);
}

static void *run(void *arg)
{
    struct sstat_poller *poller = arg;
    struct pollfd stop = {.fd = poller->stop_fd, .events = POLLIN};
    double pause_s = LEAST_ROUND_S;

    while (poll(&stop, 1, deadline_poll_ms(clock_steady_s() + pause_s)) <= 0) {
        run_round(poller);
        pause_s = fmin(LONGEST_PAUSE_S,
                       poller->round_s * exp2(fmax(0, poller->failures - TOLERATED_FAILURES)));
    }
    return NULL;
}

struct sstat_poller *sstat_poller_start(const char *state_dir, struct tracker *tracker,
                                        struct error *err)
{
    struct sstat_poller *poller = calloc(1, sizeof *poller);

    if (poller && (poller->stop_fd = eventfd(0, EFD_CLOEXEC)) >= 0) {
        poller->state_dir = state_dir;
        poller->tracker = tracker;
        poller->round_s = LEAST_ROUND_S;
        if (pthread_create(&poller->thread, NULL, run, poller) == 0)
            return poller;
        close(poller->stop_fd);
    }
    error_format(err, "cannot start the thread for sstat: out of memory, threads or descriptors");
    free(poller);
    return NULL;
}

void sstat_poller_update(struct sstat_poller *poller, const struct settings *settings,
                         const struct load_view *view)
{
    bool has_job_stats = false;

    for (size_t i = 0; i < view->filesystem_count; i++)
        has_job_stats |= view->filesystems[i].ost_job_stats_s > 0;
    poller->round_s = fmax(LEAST_ROUND_S, view->recent_s / ROUNDS_PER_RECENT_SPAN);
    poller->jobs_per_minute = has_job_stats ? 0 : settings->load.sstat_per_minute;
}

void sstat_poller_stop(struct sstat_poller *poller)
{
    if (!poller)
        return;
    eventfd_write(poller->stop_fd, 1);
    pthread_join(poller->thread, NULL);
    close(poller->stop_fd);
    idmap_clear(&poller->jobs);
    idmap_clear(&poller->means);
    free(poller);
}
