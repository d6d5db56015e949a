/* The state of every part, in Prometheus's text format. It reads the files and the
 * load table itself, so it still reports when iogated or the controller is down. */
#include "admin/metrics.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "admin/storage_metrics.h"
#include "common/clock.h"
#include "common/units.h"
#include "loadtable/reader.h"
#include "statefiles/control.h"
#include "statefiles/delayed.h"
#include "statefiles/snapshot.h"

static void metric(FILE *out, const char *name, double value, const char *help)
{
    metric_describe(out, name, help);
    fprintf(out, "iogate_%s %s\n", name, units_exact(round(value * 1000) / 1000).text);
}

static void print_control(FILE *out, const char *state_dir)
{
    struct control *control = control_read(state_dir, NULL);

    if (!control && errno == ENOENT)
        control = control_create();
    metric(out, "control_up", control != NULL, "Whether the control file can be read.");
    if (!control)
        return;
    metric_describe(out, "mode", "1 for the mode that is set.");
    for (int mode = 0; gate_mode_names[mode]; mode++)
        fprintf(out, "iogate_mode{mode=\"%s\"} %d\n", gate_mode_names[mode],
                mode == (int)control->mode);
    metric(out, "max_delay_seconds", control->settings.policy.max_delay_s,
           "The configured maximum delay.");
    metric(out, "max_delayed_jobs", control->settings.policy.max_delayed_jobs,
           "The configured number of jobs that may wait.");
    free(control);
}

static void print_snapshot(FILE *out, const char *state_dir, double now_s)
{
    struct snapshot *snapshot = snapshot_read(state_dir, NULL);
    size_t count;

    metric(out, "snapshot_up", snapshot != NULL, "Whether the snapshot can be read.");
    if (!snapshot)
        return;
    snapshot_patterns(snapshot, &count);
    metric(out, "snapshot_age_seconds", now_s - snapshot_mined_s(snapshot),
           "Time since it was mined.");
    metric(out, "applications", (double)count, "Applications that may be delayed.");
    snapshot_destroy(snapshot);
}

/* A file system's name has no character that a label would need escaped: see target_parse. */
static void print_ost_counts(FILE *out, const struct load_view *view, const char *name,
                             bool only_unknown)
{
    size_t count = 0;

    for (size_t i = 0; i < view->count; i++) {
        const struct load_ost *ost = &view->osts[i];

        count += !only_unknown || !ost->known;
        if (i + 1 == view->count || strcmp(ost->filesystem, ost[1].filesystem) != 0) {
            fprintf(out, "iogate_%s{filesystem=\"%s\"} %zu\n", name, ost->filesystem, count);
            count = 0;
        }
    }
}

static void print_load_table(FILE *out, const struct config *config)
{
    struct load_view *view = loadtable_read(config->state_dir, clock_steady_s(), NULL);

    metric(out, "load_table_up", view && !view->stale,
           "Whether there is a load table that is not stale.");
    if (!view)
        return;
    metric(out, "load_table_age_seconds", view->age_s, "Time since iogated last wrote it.");
    metric_describe(out, "osts", "OSTs in the load table.");
    print_ost_counts(out, view, "osts", false);
    metric_describe(out, "osts_missing", "OSTs without fresh counters.");
    print_ost_counts(out, view, "osts_missing", true);
    storage_metrics_print(out, config, view);
    load_view_destroy(view);
}

static void print_gate(FILE *out, const char *state_dir, double now_s)
{
    struct delayed_list gate;
    bool up = delayed_read(state_dir, &gate, NULL) == 0 && delayed_is_current(&gate, now_s);
    size_t delayed = gate.count;
    double longest_s = 0;

    metric(out, "gate_up", up, "Whether the gate is running in slurmctld.");
    for (size_t i = 0; i < gate.count; i++)
        if (gate.jobs[i].first_delayed_s > 0)
            longest_s = fmax(longest_s, now_s - gate.jobs[i].first_delayed_s);
    delayed_release(&gate);
    if (!up)
        return;
    metric(out, "failing_open", *gate.failing_open != '\0',
           "Whether the gate admits jobs for lack of data.");
    metric(out, "failing_open_seconds_total", gate.failing_open_s,
           "Time spent so, since slurmctld started.");
    metric(out, "jobs_delayed", (double)delayed, "Jobs that wait now; a campaign counts once.");
    metric(out, "longest_delay_seconds", longest_s, "The longest wait among them so far.");
}

void metrics_print(FILE *out, const struct config *config)
{
    const char *state_dir = config->state_dir;
    double now_s = clock_now_s();

    print_control(out, state_dir);
    print_snapshot(out, state_dir, now_s);
    print_load_table(out, config);
    print_gate(out, state_dir, now_s);
    metric(out, "metrics_timestamp_seconds", now_s, "When these metrics were written.");
}

int metrics_write_file(const char *path, const struct config *config, struct error *err)
{
    char fresh[PATH_MAX];
    int fd, status = 0;
    FILE *out;

    snprintf(fresh, sizeof fresh, "%s.XXXXXX", path);
    if ((fd = mkostemp(fresh, O_CLOEXEC)) < 0)
        return error_errno(err, "cannot write %s", path);
    if ((out = fdopen(fd, "w")))
        metrics_print(out, config);
    if (!out || fflush(out) != 0 || fchmod(fd, 0644) < 0 || rename(fresh, path) < 0) {
        status = error_errno(err, "cannot write %s", path);
        unlink(fresh);
    }
    if (out)
        fclose(out);
    else
        close(fd);
    return status;
}
