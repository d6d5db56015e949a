/* iogated. The main thread publishes the load table and takes signals; it waits for nothing else.
 */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/diag.h"
#include "common/state.h"
#include "common/text.h"
#include "common/units.h"
#include "daemon/forecast/forecaster.h"
#include "daemon/load/sstat_poller.h"
#include "daemon/options.h"
#include "daemon/sources/sources.h"
#include "daemon/throttle/throttler.h"
#include "loadtable/reader.h"
#include "loadtable/writer.h"
#include "readers/io/zone.h"
#include "readers/slurm/squeue.h"
#include "statefiles/control.h"
#include "statefiles/file_changed.h"

#define LOCK_WAIT_S 1 /* for a predecessor that is exiting */
#define TICK_NS 100000000
#define CHANGE_DELAY_S 0.25
#define HEARTBEAT_S 0.5 /* well inside the least load.stale_after */
/* Half-filled windows would admit the delayed jobs, so the table waits this long for its history.
 */
#define WARM_START_WAIT_S 3

struct daemon {
    struct daemon_options options;
    struct config config;
    struct loadtable_writer *writer;
    struct tracker *tracker;
    struct recorder *recorder;
    struct throttler *throttler;
    struct sstat_poller *sstat;
    struct forecaster *forecaster;
    struct sources sources;
    struct file_version control_version;
    uint64_t reloads;
    double published_s, warm_deadline_s;
    bool ready, restarting;
    struct log_limit unpublished, skew;
};

/* Whether `iogate reload` has run since the last call. */
static bool reload_requested(struct daemon *daemon)
{
    struct control *control;
    bool requested;

    if (!file_changed(&daemon->control_version, daemon->config.state_dir, STATE_CONTROL) ||
        !(control = control_read(daemon->config.state_dir, NULL)))
        return false;
    requested = control->reloads != daemon->reloads;
    daemon->reloads = control->reloads;
    free(control);
    return requested;
}

/* A time zone can be opened only before any thread starts, so another one takes a restart. */
static int check_timezone(struct daemon *daemon, const struct settings *next, struct error *err)
{
    const struct settings *settings = daemon->config.settings;

    if (strcmp(next->history.timezone, settings->history.timezone) == 0)
        return 0;
    for (size_t i = 0; i < next->source_count; i++)
        if (next->sources[i].type == SOURCE_STDIN)
            return error_set(err, "history.timezone has changed, and standard input cannot be read "
                                  "anew: restart iogated");
    if (zone_check(next->history.timezone, err) < 0)
        return -1;
    diag_note("history.timezone has changed: restarting");
    daemon->restarting = true;
    return 0;
}

static void reload(struct daemon *daemon)
{
    struct config config = {0};
    struct error err;
    int emptied;

    if (options_read_config(&daemon->options, &config, &err) < 0 ||
        check_timezone(daemon, config.settings, &err) < 0 || daemon->restarting) {
        if (!daemon->restarting)
            diag_error("%s; keeping the old configuration", err.text);
        free(config.settings);
        return;
    }
    free(daemon->config.settings);
    daemon->config = config;
    if ((emptied = tracker_configure(daemon->tracker, config.settings)) < 0)
        diag_error("out of memory: some OSTs keep their old windows and bands");
    recorder_configure(daemon->recorder, config.settings, emptied != 0);
    throttler_configure(daemon->throttler, config.settings);
    forecaster_configure(daemon->forecaster, config.settings);
    if (emptied)
        daemon->warm_deadline_s = clock_steady_s() + WARM_START_WAIT_S;
    if (sources_configure(&daemon->sources, config.settings, &err) < 0)
        diag_error("%s", err.text);
    diag_note("reloaded %s", config.path ? config.path : "the default configuration");
}

static void report_skew(struct daemon *daemon, double steady_s)
{
    char target[TARGET_NAME_SIZE];
    double skew_s = tracker_skew_s(daemon->tracker, steady_s, target);
    bool unknown =
        skew_s > TRACKER_MAX_AHEAD_S || -skew_s > daemon->config.settings->load.stale_after_s;

    if (skew_s != 0)
        diag_limited(&daemon->skew,
                     "the newest counters of %s are stamped %s %s this host's clock%s; unless they "
                     "are a backlog, check both clocks and history.timezone",
                     target, units_duration(fabs(skew_s)).text, skew_s > 0 ? "ahead of" : "behind",
                     unknown ? ", too far to tell its load" : "");
}

static int publish(struct daemon *daemon, struct error *err)
{
    double steady_s = clock_steady_s(), since_s = steady_s - daemon->published_s;
    struct load_view *view;
    int result;

    report_skew(daemon, steady_s);
    if (steady_s < daemon->warm_deadline_s && recorder_is_warming(daemon->recorder))
        return 0;
    if (since_s < (tracker_changed(daemon->tracker) ? CHANGE_DELAY_S : HEARTBEAT_S))
        return 0;
    if (!(view = tracker_view(daemon->tracker, steady_s)))
        return error_no_memory(err);
    daemon->published_s = steady_s;
    result = loadtable_publish(daemon->writer, view, steady_s, err);
    sstat_poller_update(daemon->sstat, daemon->config.settings, view);
    load_view_destroy(view);
    if (result == 0 && !daemon->ready) {
        daemon->ready = true;
        diag_note("keeping the load table of %s", daemon->config.state_dir);
        sd_notify(0, "READY=1");
    }
    return result;
}

static int serve(struct daemon *daemon, const sigset_t *signals, struct error *err)
{
    const struct timespec tick = {.tv_nsec = TICK_NS};
    int number;

    while ((number = sigtimedwait(signals, NULL, &tick)) != SIGTERM && number != SIGINT) {
        if (reload_requested(daemon) || number == SIGHUP)
            reload(daemon);
        if (daemon->restarting)
            break;
        sources_reap(&daemon->sources);
        if (publish(daemon, err) == 0)
            continue;
        if (!daemon->ready)
            return -1;
        diag_limited(&daemon->unpublished, "%s", err->text);
    }
    sd_notify(0, daemon->restarting ? "RELOADING=1" : "STOPPING=1");
    return 0;
}

/* The lock is held until the process ends. */
static int take_state_folder(const char *state_dir, struct error *err)
{
    if (state_create(state_dir, err) < 0)
        return -1;
    if (state_lock(state_dir, STATE_DAEMON_LOCK, LOCK_WAIT_S, err) >= 0)
        return 0;
    return errno == EWOULDBLOCK ? error_prefix(err, "iogated is running already") : -1;
}

static int start(struct daemon *daemon, struct error *err)
{
    const struct config *config = &daemon->config;

    if (options_read_config(&daemon->options, &daemon->config, err) < 0 ||
        !zone_open(config->settings->history.timezone, err) || squeue_prepare(err) < 0 ||
        take_state_folder(config->state_dir, err) < 0 ||
        !(daemon->writer = loadtable_writer_create(config->state_dir, err)))
        return -1;
    if (!(daemon->tracker = tracker_create(config->settings)))
        return error_no_memory(err);
    reload_requested(daemon); /* earlier requests are met already */
    daemon->warm_deadline_s = clock_steady_s() + WARM_START_WAIT_S;
    daemon->recorder = recorder_start(config->state_dir, config->settings, daemon->tracker, err);
    if (!daemon->recorder ||
        !(daemon->sstat = sstat_poller_start(config->state_dir, daemon->tracker, err)) ||
        !(daemon->forecaster = forecaster_start(config->state_dir, config->settings, err)) ||
        !(daemon->throttler = throttler_start(config->state_dir, config->settings, err)))
        return -1;
    daemon->sources = (struct sources){.tracker = daemon->tracker, .recorder = daemon->recorder};
    return sources_configure(&daemon->sources, config->settings, err);
}

static int finish(struct daemon *daemon, struct error *err)
{
    bool sources_ended;
    int result;

    if (!daemon->restarting) /* else the gate keeps its table meanwhile */
        loadtable_writer_destroy(daemon->writer);
    sstat_poller_stop(daemon->sstat);
    sources_ended = sources_stop(&daemon->sources);
    result = recorder_finish(daemon->recorder, err);
    throttler_stop(daemon->throttler);
    forecaster_stop(daemon->forecaster);
    if (sources_ended) {
        recorder_destroy(daemon->recorder);
        tracker_destroy(daemon->tracker);
    }
    free(daemon->config.settings);
    return result;
}

/* Every thread inherits the mask, so the signals reach only sigtimedwait. */
static void prepare_process(sigset_t *signals)
{
    int fd;

    sigemptyset(signals);
    sigaddset(signals, SIGTERM);
    sigaddset(signals, SIGINT);
    sigaddset(signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is a full disk, not a reason to end */
    signal(SIGIO, SIG_IGN);   /* sent if a spooled file is opened while it is leased */
    signal(SIGCHLD, SIG_DFL);
    /* No file of ours may take the number of a standard stream that was left closed. */
    while ((fd = open("/dev/null", O_RDWR)) >= 0 && fd <= STDERR_FILENO)
        continue;
    if (fd >= 0)
        close(fd);
}

int main(int argc, char **argv)
{
    static struct daemon daemon;
    int status = options_take(&daemon.options, argc, argv);
    struct error err;
    sigset_t signals;

    if (status != OPTIONS_PROCEED)
        return status;
    prepare_process(&signals);
    status = EXIT_SUCCESS;
    if (start(&daemon, &err) < 0 || serve(&daemon, &signals, &err) < 0) {
        diag_error("%s", err.text);
        status = EXIT_FAILURE;
    }
    if (finish(&daemon, &err) < 0) {
        diag_error("%s", err.text);
        status = EXIT_FAILURE;
    }
    if (!daemon.restarting)
        return status;
    execv((const char *)getauxval(AT_EXECFN), argv); /* NOLINT(performance-no-int-to-ptr) */
    diag_error("cannot restart: %s", strerror(errno));
    return EXIT_FAILURE;
}
