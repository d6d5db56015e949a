/* The checks of `iogate status`. */
#include "admin/health.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "admin/ost_groups.h"
#include "admin/top_query.h"
#include "analysis/storage/regime.h"
#include "common/clock.h"
#include "common/hash.h"
#include "common/state.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/events.h"
#include "knowledgebase/summary.h"
#include "loadtable/name.h"
#include "loadtable/reader.h"
#include "statefiles/control.h"
#include "statefiles/delayed.h"
#include "statefiles/io_history.h"
#include "statefiles/snapshot.h"

/* iogated writes every second; a table that is older than this has lost its writer. */
#define WRITER_SILENT_S 10

void health_release(struct health *health)
{
    free(health->control);
}

void health_begin(struct health *health, const char *item, const char *state_file)
{
    health->item = item;
    TEXT_COPY(health->path,
              state_file ? state_path(health->config->state_dir, state_file).text : "");
}

void health_row(struct health *health, enum health_state state, const char *format, ...)
{
    static const char *const names[] = {"ok", "warning", "problem"};
    char detail[2048];
    va_list args;

    va_start(args, format);
    vsnprintf(detail, sizeof detail, format, args);
    va_end(args);
    health->problems += state == HEALTH_PROBLEM;
    health->report(health->arg, &(struct health_result){health->item, names[state], detail,
                                                        *health->path ? health->path : NULL});
}

static void check_knowledge(struct health *health)
{
    const struct config *config = health->config;
    struct kb_summary has;
    struct error err;
    struct kb *kb = kb_open(config->state_dir, KB_READ, &config->settings->history, &err);

    health_begin(health, "knowledge_base", STATE_KNOWLEDGE);
    if (!kb || kb_summary(kb, &has, &err) < 0)
        health_row(health, HEALTH_PROBLEM, "%s; check its permissions, or restore it from a backup",
                   err.text);
    else if (has.future_s > 0)
        health_row(
            health, HEALTH_WARNING,
            "it has records from the future, up to %s: remove them with 'iogate prune --from now'",
            units_time((double)has.future_s).text);
    else if (has.jobs == 0)
        health_row(health, HEALTH_WARNING,
                   "no jobs, traffic of %zu OST%s: add sacct's log with 'iogate import'",
                   has.targets, text_plural(has.targets));
    else if (has.targets == 0)
        health_row(health, HEALTH_WARNING,
                   "%zu job%s but no traffic: run iogated, or 'iogate import' some", has.jobs,
                   text_plural(has.jobs));
    else
        health_row(health, HEALTH_OK,
                   "%zu job%s up to %s, traffic of %zu OST%s up to %s, %zu decision%s", has.jobs,
                   text_plural(has.jobs), units_time((double)has.last_job_s).text, has.targets,
                   text_plural(has.targets), units_time((double)has.last_sample_ms / 1000).text,
                   has.decisions, text_plural(has.decisions));
    if (kb)
        kb_close(kb);
}

/* True if the gate has ended jobs to forecast from. Without the file there is no row. */
static bool check_io_history(struct health *health)
{
    struct error err;
    struct io_history *history = io_history_read(health->config->state_dir, &err);
    size_t users = history ? io_history_user_count(history) : 0;

    if (!history && errno == ENOENT)
        return false;
    health_begin(health, "forecast", STATE_IO_HISTORY);
    if (!history)
        health_row(health, HEALTH_WARNING,
                   "%s, so no job is forecast: 'iogate mine' writes it anew", err.text);
    else if (users == 0)
        health_row(health, HEALTH_WARNING,
                   "no recent job's I/O is known: run 'iogate import --sacct'");
    else
        health_row(health, HEALTH_OK, "from the jobs of %zu user%s, up to %s", users,
                   text_plural(users), units_time(io_history_newest_s(history)).text);
    io_history_destroy(history);
    return users > 0;
}

void health_check_snapshot(struct health *health)
{
    bool forecasts = check_io_history(health);
    struct error err;
    struct snapshot *snapshot = snapshot_read(health->config->state_dir, &err);
    bool absent = !snapshot && errno == ENOENT;
    size_t count;

    health_begin(health, "snapshot", STATE_SNAPSHOT);
    if (absent && forecasts) {
        health_row(health, HEALTH_OK,
                   "nothing has been mined, so the gate goes by forecasts alone");
        return;
    }
    if (!snapshot) {
        health_row(health, HEALTH_PROBLEM, "%s, so no job is delayed: run 'iogate mine'",
                   absent ? "nothing has been mined" : err.text);
        return;
    }
    snapshot_patterns(snapshot, &count);
    health->snapshot_mined_s = snapshot_mined_s(snapshot);
    health_row(health, count ? HEALTH_OK : HEALTH_WARNING, "%zu heavy application%s, mined %s%s",
               count, text_plural(count), units_time(health->snapshot_mined_s).text,
               count ? "" : ": see why with 'iogate apps --all'");
    snapshot_destroy(snapshot);
}

void health_check_mode(struct health *health)
{
    static const char *const meanings[] = {
        [MODE_ADVISE] = "decisions are logged, and no job is delayed",
        [MODE_OFF] = "the gate decides nothing",
        [MODE_ENFORCE] = "heavy jobs may be delayed",
    };
    struct error err;

    health->control = control_read(health->config->state_dir, &err);
    health->control_written = health->control != NULL;
    if (!health->control && errno == ENOENT && !(health->control = control_create()))
        error_format(&err, "out of memory");
    health_begin(health, "mode", STATE_CONTROL);
    if (health->control && health->control->mode == MODE_ENFORCE &&
        health->control->new_bases_advised)
        health_row(
            health, HEALTH_OK,
            "enforce: heavy jobs may be delayed; forecasts give only advice since the upgrade, "
            "until 'iogate mode enforce' is run again");
    else if (health->control)
        health_row(health, HEALTH_OK, "%s: %s", gate_mode_names[health->control->mode],
                   meanings[health->control->mode]);
    else
        health_row(health, HEALTH_PROBLEM,
                   "%s; write it anew with 'iogate reload', then set the mode", err.text);
}

static void hash_setting(void *arg, const char *key, const char *value)
{
    uint64_t *hash = arg;

    if (!settings_is_daemon_key(key))
        *hash = hash_text(hash_text(*hash, key), value);
}

static uint64_t hash_settings(const struct settings *settings)
{
    uint64_t hash = HASH_START;

    settings_each(settings, "", hash_setting, &hash);
    return hash;
}

void health_check_configuration(struct health *health)
{
    const struct config *config = health->config;

    health_begin(health, "configuration", NULL);
    TEXT_COPY(health->path, config->path);
    if (health->config_error)
        health_row(health, HEALTH_PROBLEM,
                   "it cannot be read, so 'iogate reload' would refuse it: %s",
                   health->config_error);
    else if (!health->control)
        health_row(health, HEALTH_WARNING,
                   "cannot tell what the controller has: run 'iogate reload'");
    else if (hash_settings(config->settings) == hash_settings(&health->control->settings))
        health_row(health, HEALTH_OK, "the controller's settings are %s%s",
                   config->path ? "those of " : "", config->path ? config->path : "the defaults");
    else if (!config->path)
        health_row(health, HEALTH_WARNING,
                   "a file was loaded, but none is given here: name it with --config");
    else
        health_row(health, HEALTH_WARNING, "%s differs from %s: run 'iogate reload'", config->path,
                   health->control_written ? "what was last reloaded"
                                           : "the defaults, which are in force");
}

static void describe_table(struct health *health, const struct load_view *view)
{
    const char *example = NULL;
    size_t unknown = 0;

    for (size_t i = 0; i < view->count; i++)
        if (!view->osts[i].known && unknown++ == 0)
            example = view->osts[i].name;
    if (view->stale)
        health_row(health, HEALTH_PROBLEM,
                   "stale, last written %s ago, so every job is admitted: restart iogated",
                   units_duration(view->age_s).text);
    else if (view->age_s > WRITER_SILENT_S)
        health_row(health, HEALTH_WARNING, "last written %s ago, and soon stale: restart iogated",
                   units_duration(view->age_s).text);
    else if (view->count == 0)
        health_row(health, HEALTH_PROBLEM,
                   "iogated has had no counters yet: check its sources and its log");
    else if (unknown > 0)
        health_row(health, 2 * unknown > view->count ? HEALTH_PROBLEM : HEALTH_WARNING,
                   "%zu of %zu OSTs unknown, such as %s: see 'iogate load' and iogated's log",
                   unknown, view->count, example);
    else if (*view->extension_error)
        health_row(health, HEALTH_WARNING,
                   "%s, so running jobs and metadata are not seen: restart iogated",
                   view->extension_error);
    else
        health_row(health, HEALTH_OK, "%zu OST%s, all known", view->count,
                   text_plural(view->count));
}

void health_check_load_table(struct health *health)
{
    struct loadtable_name name;
    struct load_view *view;
    struct error err;

    health_begin(health, "load_table", NULL);
    if (loadtable_name(&name, health->config->state_dir, NULL) == 0)
        TEXT_COPY(health->path, name.path);
    if ((view = loadtable_read(health->config->state_dir, clock_steady_s(), &err)))
        describe_table(health, view);
    else
        health_row(health, HEALTH_PROBLEM, "%s; every job is admitted until you %s iogated",
                   err.text, errno == ENOENT ? "start" : "restart");
    load_view_destroy(view);
}

static void describe_metadata(struct health *health, const struct load_view *view,
                              const struct load_filesystem *row, struct top_query *query)
{
    char rate[256];
    struct top top = {0};
    struct top_text cause = {""};

    snprintf(rate, sizeof rate, "%s: %.0f operations a second", row->name, row->metadata_ops_per_s);
    if (row->metadata_capacity_ops_per_s > 0)
        text_append(rate, sizeof rate, ", of a capacity of %.0f (%s)",
                    row->metadata_capacity_ops_per_s,
                    capacity_origin_name(row->metadata_capacity_origin));
    else
        text_append(rate, sizeof rate, "; no capacity until there are ten minutes of history");
    if (!row->metadata_storm) {
        health_row(health, HEALTH_OK, "%s", rate);
        return;
    }
    query->filesystem = row->name;
    if (top_query_view(query, view, &top, NULL) > 0)
        cause = top_metadata_cause(&top);
    if (*cause.text)
        health_row(
            health, HEALTH_WARNING,
            "storm on %s, led by %s: see 'iogate top --sort metadata', then 'iogate throttle'",
            rate, cause.text);
    else
        health_row(health, HEALTH_WARNING, "storm on %s; %s", rate,
                   top.has_metadata ? "job_stats name no cause: check the clients' jobid_var"
                                    : "to see its cause, collect mdt.*.job_stats");
    top_release(&top);
}

static void check_metadata(struct health *health)
{
    struct load_view *view = loadtable_read(health->config->state_dir, clock_steady_s(), NULL);
    struct top_query query = {.config = health->config};

    health_begin(health, "metadata", NULL);
    for (size_t i = 0; view && i < view->filesystem_count; i++)
        if (view->filesystems[i].metadata_known)
            describe_metadata(health, view, &view->filesystems[i], &query);
    top_query_release(&query);
    load_view_destroy(view);
}

static void describe_gate(struct health *health, const struct delayed_list *gate)
{
    if (!delayed_is_current(gate, clock_now_s()))
        health_row(health, HEALTH_PROBLEM,
                   "silent since %s: check that slurmctld runs and still loads the gate",
                   units_time(gate->written_s).text);
    else if (*gate->failing_open)
        health_row(health, HEALTH_PROBLEM,
                   "failing open: %s; put that right, and it recovers by itself",
                   gate->failing_open);
    else if (health->control && gate->control_revision != health->control->revision)
        health_row(health, HEALTH_WARNING,
                   "running in %s mode, without the last mode, release or reload: if "
                   "this lasts, check that SlurmUser can read the control file",
                   gate_mode_names[gate->mode]);
    else if (gate->snapshot_mined_s != health->snapshot_mined_s)
        health_row(health, HEALTH_WARNING,
                   "running in %s mode, with another snapshot: if this lasts, check "
                   "that SlurmUser can read the snapshot",
                   gate_mode_names[gate->mode]);
    else
        health_row(health, HEALTH_OK, "running in %s mode, %zu job%s delayed",
                   gate_mode_names[gate->mode], gate->count, text_plural(gate->count));
}

static void check_gate(struct health *health)
{
    struct delayed_list gate;
    struct error err;

    health_begin(health, "gate", STATE_DELAYED);
    if (delayed_read(health->config->state_dir, &gate, &err) == 0) {
        describe_gate(health, &gate);
        delayed_release(&gate);
    } else if (errno == ENOENT) {
        health_row(health, HEALTH_PROBLEM,
                   "has never run here: set BurstBufferType=burst_buffer/iogate in "
                   "slurm.conf, and let SlurmUser write %s",
                   state_path(health->config->state_dir, STATE_CONTROLLER).text);
    } else {
        health_row(health, HEALTH_PROBLEM, "%s; check its permissions, and slurmctld's log",
                   err.text);
    }
}

static void check_calibration(struct health *health)
{
    const struct config *config = health->config;
    double by_runs_s, by_probes_s;
    struct error err;

    if (!health->control || health->control->calibration.bands == 0)
        return;

    double made_s = health->control->calibration.made_s;
    struct kb *kb = kb_open(config->state_dir, KB_READ, &config->settings->history, &err);
    health_begin(health, "calibration", NULL);
    if (!kb || kb_regime(kb, &by_runs_s, &err) < 0 || regime_of_probes(kb, &by_probes_s, &err) < 0)
        health_row(health, HEALTH_WARNING, "cannot tell whether it is current: %s", err.text);
    else if (fmax(by_runs_s, by_probes_s) + REGIME_MIN_S > made_s)
        health_row(health, HEALTH_WARNING,
                   "out of date: the storage changed at %s; run 'iogate calibrate'",
                   units_time(fmax(by_runs_s, by_probes_s)).text);
    else
        health_row(health, HEALTH_OK, "made at %s; no change of the storage is known since",
                   units_time(made_s).text);
    kb_close(kb);
}

void health_check_all(struct health *health)
{
    check_knowledge(health);
    health_check_snapshot(health);
    health_check_mode(health);
    health_check_configuration(health);
    check_calibration(health);
    health_check_load_table(health);
    check_gate(health);
    check_metadata(health);
}
