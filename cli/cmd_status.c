/* iogate status: one check for each part, and what to do about those that fail. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "common/clock.h"
#include "common/hash.h"
#include "common/state.h"
#include "common/text.h"
#include "common/units.h"
#include "exchange/control.h"
#include "exchange/delayed.h"
#include "exchange/snapshot.h"
#include "knowledgebase/summary.h"
#include "loadtable/name.h"
#include "loadtable/reader.h"

#define OK "ok"
#define WARNING "warning" /* it works, but not as it should */
#define PROBLEM "problem" /* while it lasts, the gate cannot do its job */

/* iogated writes every second; a table that is older than this has lost its writer. */
#define WRITER_SILENT_S 10

static const char *const columns[] = {"item", "state", "detail", "+path", NULL};

struct report {
    struct listing *listing;
    const struct config *config;
    double now_s;
    const char *item; /* of the next row */
    char path[PATH_MAX];
    struct control *control; /* NULL if it is damaged */
    bool control_written;
    double snapshot_mined_s;
};

static void begin(struct report *report, const char *item, const char *state_file)
{
    report->item = item;
    TEXT_COPY(report->path,
              state_file ? state_path(report->config->state_dir, state_file).text : "");
}

PRINTF_LIKE(3, 4) static void row(struct report *report, const char *state, const char *format, ...)
{
    char detail[2048];
    va_list args;

    va_start(args, format);
    vsnprintf(detail, sizeof detail, format, args);
    va_end(args);
    listing_text(report->listing, report->item);
    listing_text(report->listing, state);
    listing_text(report->listing, detail);
    listing_text(report->listing, *report->path ? report->path : NULL);
}

static void check_knowledge(struct report *report)
{
    const struct config *config = report->config;
    struct kb_summary has;
    struct error err;
    struct kb *kb = kb_open(config->state_dir, KB_READ, &config->settings->history, &err);

    begin(report, "knowledge_base", STATE_KNOWLEDGE);
    if (!kb || kb_summary(kb, &has, &err) < 0)
        row(report, PROBLEM, "%s; check its permissions, or restore it from a backup", err.text);
    else if (has.jobs == 0)
        row(report, WARNING, "no jobs, traffic of %zu OST%s: add sacct's log with 'iogate import'",
            has.targets, text_plural(has.targets));
    else if (has.targets == 0)
        row(report, WARNING, "%zu job%s but no traffic: run iogated, or 'iogate import' some",
            has.jobs, text_plural(has.jobs));
    else
        row(report, OK, "%zu job%s up to %s, traffic of %zu OST%s up to %s, %zu decision%s",
            has.jobs, text_plural(has.jobs), units_time((double)has.last_job_s).text, has.targets,
            text_plural(has.targets), units_time((double)has.last_sample_ms / 1000).text,
            has.decisions, text_plural(has.decisions));
    if (kb)
        kb_close(kb);
}

static void check_snapshot(struct report *report)
{
    struct error err;
    struct snapshot *snapshot = snapshot_read(report->config->state_dir, &err);
    bool absent = !snapshot && errno == ENOENT;
    size_t count;

    begin(report, "snapshot", STATE_SNAPSHOT);
    if (!snapshot) {
        row(report, PROBLEM, "%s, so no job is delayed: run 'iogate mine'",
            absent ? "nothing has been mined" : err.text);
        return;
    }
    snapshot_patterns(snapshot, &count);
    report->snapshot_mined_s = snapshot_mined_s(snapshot);
    row(report, count ? OK : WARNING, "%zu heavy application%s, mined %s%s", count,
        text_plural(count), units_time(report->snapshot_mined_s).text,
        count ? "" : ": see why with 'iogate apps --all'");
    snapshot_destroy(snapshot);
}

static void check_mode(struct report *report)
{
    static const char *const meanings[] = {
        [MODE_ADVISE] = "decisions are logged, and no job is delayed",
        [MODE_OFF] = "the gate decides nothing",
        [MODE_ENFORCE] = "heavy jobs may be delayed",
    };
    struct error err;

    report->control = control_read(report->config->state_dir, &err);
    report->control_written = report->control != NULL;
    if (!report->control && errno == ENOENT && !(report->control = control_create()))
        error_format(&err, "out of memory");
    begin(report, "mode", STATE_CONTROL);
    if (report->control)
        row(report, OK, "%s: %s", gate_mode_names[report->control->mode],
            meanings[report->control->mode]);
    else
        row(report, PROBLEM, "%s; write it anew with 'iogate reload', then set the mode", err.text);
}

/* The control file has no sources: they are iogated's alone. */
static void hash_setting(void *arg, const char *key, const char *value)
{
    uint64_t *hash = arg;

    if (strncmp(key, "sources.", strlen("sources.")) != 0)
        *hash = hash_text(hash_text(*hash, key), value);
}

static uint64_t hash_settings(const struct settings *settings)
{
    uint64_t hash = HASH_START;

    settings_each(settings, "", hash_setting, &hash);
    return hash;
}

static void check_configuration(struct report *report)
{
    const struct config *config = report->config;

    begin(report, "configuration", NULL);
    TEXT_COPY(report->path, config->path);
    if (!report->control)
        row(report, WARNING, "cannot tell what the controller has: run 'iogate reload'");
    else if (hash_settings(config->settings) == hash_settings(&report->control->settings))
        row(report, OK, "the controller's settings are %s%s", config->path ? "those of " : "",
            config->path ? config->path : "the defaults");
    else if (!config->path)
        row(report, WARNING, "a file was loaded, but none is given here: name it with --config");
    else
        row(report, WARNING, "%s differs from %s: run 'iogate reload'", config->path,
            report->control_written ? "what was last reloaded"
                                    : "the defaults, which are in force");
}

static void describe_table(struct report *report, const struct load_view *view)
{
    const char *example = NULL;
    size_t unknown = 0;

    for (size_t i = 0; i < view->count; i++)
        if (!view->osts[i].known && unknown++ == 0)
            example = view->osts[i].name;
    if (view->stale)
        row(report, PROBLEM,
            "stale, last written %s ago, so every job is admitted: restart iogated",
            units_duration(view->age_s).text);
    else if (view->age_s > WRITER_SILENT_S)
        row(report, WARNING, "last written %s ago, and soon stale: restart iogated",
            units_duration(view->age_s).text);
    else if (view->count == 0)
        row(report, PROBLEM, "iogated has had no counters yet: check its sources and its log");
    else if (unknown > 0)
        row(report, 2 * unknown > view->count ? PROBLEM : WARNING,
            "%zu of %zu OSTs unknown, such as %s: see 'iogate load' and iogated's log", unknown,
            view->count, example);
    else
        row(report, OK, "%zu OST%s, all known", view->count, text_plural(view->count));
}

static void check_load_table(struct report *report)
{
    struct loadtable_name name;
    struct load_view *view;
    struct error err;

    begin(report, "load_table", NULL);
    if (loadtable_name(&name, report->config->state_dir, NULL) == 0)
        TEXT_COPY(report->path, name.path);
    if ((view = loadtable_read(report->config->state_dir, clock_steady_s(), &err)))
        describe_table(report, view);
    else
        row(report, PROBLEM, "%s; every job is admitted until you %s iogated", err.text,
            errno == ENOENT ? "start" : "restart");
    load_view_destroy(view);
}

static void describe_gate(struct report *report, const struct delayed_list *gate)
{
    if (!delayed_is_current(gate, report->now_s))
        row(report, PROBLEM, "silent since %s: check that slurmctld runs and still loads the gate",
            units_time(gate->written_s).text);
    else if (*gate->failing_open)
        row(report, PROBLEM, "failing open: %s; put that right, and it recovers by itself",
            gate->failing_open);
    else if (report->control && gate->control_revision != report->control->revision)
        row(report, WARNING,
            "running in %s mode, without the last mode, release or reload: if "
            "this lasts, check that SlurmUser can read the control file",
            gate_mode_names[gate->mode]);
    else if (gate->snapshot_mined_s != report->snapshot_mined_s)
        row(report, WARNING,
            "running in %s mode, with another snapshot: if this lasts, check "
            "that SlurmUser can read the snapshot",
            gate_mode_names[gate->mode]);
    else
        row(report, OK, "running in %s mode, %zu job%s delayed", gate_mode_names[gate->mode],
            gate->count, text_plural(gate->count));
}

static void check_gate(struct report *report)
{
    struct delayed_list gate;
    struct error err;

    begin(report, "gate", STATE_DELAYED);
    if (delayed_read(report->config->state_dir, &gate, &err) == 0) {
        describe_gate(report, &gate);
        free(gate.jobs);
    } else if (errno == ENOENT) {
        row(report, PROBLEM,
            "has never run here: set BurstBufferType=burst_buffer/iogate in "
            "slurm.conf, and let SlurmUser write %s",
            state_path(report->config->state_dir, STATE_CONTROLLER).text);
    } else {
        row(report, PROBLEM, "%s; check its permissions, and slurmctld's log", err.text);
    }
}

static int run(struct cli *cli)
{
    int status = cli_parse(cli, NULL);
    struct report report = {.config = &cli->config, .now_s = clock_now_s()};
    struct error err;

    if (status != CLI_PROCEED)
        return status;
    report.listing = listing_create(cli->format, columns);
    check_knowledge(&report);
    check_snapshot(&report);
    check_mode(&report);
    check_configuration(&report);
    check_load_table(&report);
    check_gate(&report);
    free(report.control);
    return listing_finish(report.listing, &err) < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

const struct command command_status = {
    .name = "status",
    .summary = "Check each part, and say what to do about any problem",
    .lists = true,
    .run = run,
};
