/* A decision in words. */
#include "statefiles/explain.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "common/units.h"

#define COMMENT_START "IOGate: "
/* A restarted controller reads this back, also from an earlier release's comment. A job's name
 * cannot pose as it: in a basis the name either has no digits or is followed by the node count. */
#define WAITING_SINCE "; waiting since @"

void explain_reason(const struct decision *decision, char text[EXPLAIN_SIZE])
{
    snprintf(text, EXPLAIN_SIZE, "IOGate:%s_busy:release_by_%s",
             TEXT_ESCAPED(decision->pattern.filesystem),
             units_time(decision->latest_release_s).text);
}

/* The pool, as Lustre writes it, or the file system. */
static const char *place_of(const struct pattern *pattern, char *text, size_t size)
{
    snprintf(text, size, "%s%s%s", pattern->filesystem, *pattern->pool ? "." : "", pattern->pool);
    return text;
}

#define PLACE_SIZE (FILESYSTEM_NAME_SIZE + PATTERN_POOL_SIZE)
#define PLACE(pattern) TEXT_ESCAPED(place_of(pattern, (char[PLACE_SIZE]){0}, PLACE_SIZE))

static void append_costs(const struct decision *decision, char *text)
{
    int decimals = units_decimals_apart(decision->stalled_nodes, decision->idled_nodes);

    text_append(text, EXPLAIN_SIZE,
                "its I/O would take %.2f times as long, stalling %.*f node-hours an hour against "
                "%.*f idled by waiting",
                decision->slowdown, decimals, decision->stalled_nodes, decimals,
                decision->idled_nodes);
}

static void append_osts(const struct decision *decision, char *text)
{
    if (*decision->slow_ost)
        text_append(text, EXPLAIN_SIZE, "; %s is slow", TEXT_ESCAPED(decision->slow_ost));
    if (decision->full_osts > 0)
        text_append(text, EXPLAIN_SIZE, "; %d nearly full OST%s left out", decision->full_osts,
                    text_plural(decision->full_osts));
}

static void append_delay(const struct decision *decision, char *text)
{
    int decimals = units_decimals_apart(decision->load, decision->limit);

    switch (decision->cause) {
    case CAUSE_CONTENTION:
        text_append(text, EXPLAIN_SIZE, "at load %.2f, with %d heavy job%s running, ",
                    decision->load, decision->running_jobs, text_plural(decision->running_jobs));
        append_costs(decision, text);
        break;
    case CAUSE_STAGGER:
        text_append(text, EXPLAIN_SIZE,
                    "its I/O would coincide with that of running jobs and take %.2f times as long; "
                    "there is a gap in %s",
                    decision->slowdown, units_duration(ceil(decision->due_in_s)).text);
        break;
    case CAUSE_DRAIN:
        text_append(text, EXPLAIN_SIZE,
                    "a wide job is due in %s; beside it, at load %.2f (limit %.2f), ",
                    units_duration(ceil(decision->due_in_s)).text, decision->load, decision->limit);
        append_costs(decision, text);
        break;
    case CAUSE_METADATA:
        text_append(text, EXPLAIN_SIZE,
                    "metadata operations are at %.*f of its capacity, and the limit is %.*f",
                    decimals, decision->load, decimals, decision->limit);
        return;
    case CAUSE_FAIR_SHARE:
        text_append(
            text, EXPLAIN_SIZE,
            "this user's jobs have %.2f of it, so a waiting job of a user who has less goes first",
            decision->load);
        return;
    default:
        text_append(text, EXPLAIN_SIZE, "load %.*f is %s the limit %.*f", decimals, decision->load,
                    decision->load > decision->limit ? "over" : "at", decimals, decision->limit);
    }
    append_osts(decision, text);
}

void explain_cause(const struct decision *decision, char text[EXPLAIN_SIZE])
{
    int decimals = units_decimals_apart(decision->load, decision->limit);
    const char *filesystem = PLACE(&decision->pattern);
    const char *note = TEXT_ESCAPED(decision->note);

    switch (decision->cause) {
    case CAUSE_WITHIN_LIMIT:
        snprintf(text, EXPLAIN_SIZE, "%s has room: load %.2f is within the limit %.2f", filesystem,
                 decision->load, decision->limit);
        break;
    case CAUSE_BUSY:
    case CAUSE_CONTENTION:
    case CAUSE_STAGGER:
    case CAUSE_DRAIN:
    case CAUSE_METADATA:
    case CAUSE_FAIR_SHARE:
        snprintf(text, EXPLAIN_SIZE, "%s is busy: ", filesystem);
        append_delay(decision, text);
        break;
    case CAUSE_BACKLOG:
        snprintf(text, EXPLAIN_SIZE,
                 "waiting would not help: with %d heavy job%s running and %d waiting, %s will have "
                 "no more room than now, at load %.2f",
                 decision->running_jobs, text_plural(decision->running_jobs),
                 decision->waiting_jobs, filesystem, decision->load);
        break;
    case CAUSE_SLOW_START:
        snprintf(text, EXPLAIN_SIZE,
                 "its campaign is new, so it starts in steps while its I/O is measured: %d job%s "
                 "running, and the next may start in %s",
                 decision->campaign_running, text_plural(decision->campaign_running),
                 units_duration(ceil(decision->due_in_s)).text);
        break;
    case CAUSE_SHARE_CAP:
        snprintf(text, EXPLAIN_SIZE,
                 "with it, %s would be at %.*f of %s, over the site's cap of %.*f", note, decimals,
                 decision->load, TEXT_ESCAPED(decision->pattern.filesystem), decimals,
                 decision->limit);
        break;
    case CAUSE_SPACING:
        snprintf(text, EXPLAIN_SIZE, "failing open: %s; waiting jobs go one by one, the next in %s",
                 note, units_duration(ceil(decision->due_in_s)).text);
        break;
    case CAUSE_LIGHT:
        snprintf(text, EXPLAIN_SIZE, "its I/O is too light to wait for");
        break;
    case CAUSE_NO_DATA:
        snprintf(text, EXPLAIN_SIZE, "failing open: %s", note);
        break;
    case CAUSE_MAX_DELAY:
        snprintf(text, EXPLAIN_SIZE, "its maximum delay is up, after %s",
                 units_duration(decision->time_s - decision->first_delayed_s).text);
        break;
    case CAUSE_TOO_MANY:
        snprintf(text, EXPLAIN_SIZE, "too many jobs are delayed, and it is first in line to go");
        break;
    case CAUSE_RELEASED:
        snprintf(text, EXPLAIN_SIZE, "an administrator released it");
        break;
    case CAUSE_EXEMPT:
        snprintf(text, EXPLAIN_SIZE, "exempt: %s", note);
        break;
    default:
        snprintf(text, EXPLAIN_SIZE, "'%s', a cause that only a later iogate can explain",
                 TEXT_ESCAPED(decision_cause_name(decision)));
    }
}

static void append_bytes(const struct pattern *pattern, char *text)
{
    if (pattern->steady)
        text_append(text, EXPLAIN_SIZE, "%s of ",
                    pattern->peak_is_lower_bound ? "a mean" : "a steady flow");
    else
        text_append(text, EXPLAIN_SIZE, "%s every %s at %s", units_bytes(pattern->burst_bytes).text,
                    units_duration(pattern->period_s).text,
                    pattern->peak_is_lower_bound ? "no less than " : "");
    text_append(text, EXPLAIN_SIZE, "%s on %d OST%s of %s",
                units_rate(pattern->burst_bytes_per_s).text, pattern->footprint,
                text_plural(pattern->footprint), PLACE(pattern));
}

void explain_pattern(const struct pattern *pattern, char text[EXPLAIN_SIZE])
{
    bool metadata = pattern->metadata_ops_per_s >= 1;
    bool bytes = pattern->burst_bytes_per_s > 0 || !metadata;
    bool bursts = bytes && !basis_is_forecast(pattern->basis);

    snprintf(text, EXPLAIN_SIZE, "%s", pattern->basis == BASIS_NONE ? "unknown" : "");
    if (*text)
        return;
    if (bursts)
        append_bytes(pattern, text);
    else if (bytes)
        text_append(text, EXPLAIN_SIZE, "a mean of %s",
                    units_rate(pattern_mean_bytes_per_s(pattern)).text);
    if (metadata)
        text_append(text, EXPLAIN_SIZE, "%s%.0f metadata operations a second", bytes ? " and " : "",
                    pattern->metadata_ops_per_s);
    if (!bursts && *pattern->filesystem)
        text_append(text, EXPLAIN_SIZE, " on %s", PLACE(pattern));
}

static void explain_forecast(const struct pattern *pattern, char *text)
{
    const struct appkey *key = &pattern->key;
    char like[APPKEY_NAME_SIZE];

    if (pattern->runs == 1)
        snprintf(text, EXPLAIN_SIZE, "like your last job");
    else
        snprintf(text, EXPLAIN_SIZE, "like your last %d jobs", pattern->runs);
    appkey_like_name(like, key->name);
    if (pattern->runs == 0)
        snprintf(text, EXPLAIN_SIZE, "as an administrator had this application forgotten");
    else if (pattern->basis == BASIS_HISTORY)
        text_append(text, EXPLAIN_SIZE, " named %s on %" PRIu32 " node%s", TEXT_ESCAPED(key->name),
                    key->nodes, text_plural(key->nodes));
    else if (pattern->likeness == LIKE_NAME)
        text_append(text, EXPLAIN_SIZE, " named %s", TEXT_ESCAPED(like));
    else
        snprintf(text, EXPLAIN_SIZE, "like %d of your recent jobs of %s size", pattern->runs,
                 pattern->likeness == LIKE_SIZE ? "a like" : "any");
}

void explain_basis(const struct pattern *pattern, char text[EXPLAIN_SIZE])
{
    const char *plural = text_plural(pattern->runs);

    switch (pattern->basis) {
    case BASIS_MINED:
        snprintf(text, EXPLAIN_SIZE, "from %d run%s", pattern->runs, plural);
        break;
    case BASIS_PINNED:
        snprintf(text, EXPLAIN_SIZE, "as pinned by an administrator");
        break;
    case BASIS_RUNNING:
        snprintf(text, EXPLAIN_SIZE, "like %d running job%s of its campaign", pattern->runs,
                 plural);
        break;
    case BASIS_HISTORY:
    case BASIS_SIMILAR:
        explain_forecast(pattern, text);
        break;
    case BASIS_DECLARED:
        snprintf(text, EXPLAIN_SIZE, "as declared with --io-pattern");
        break;
    case BASIS_NONE:
        snprintf(text, EXPLAIN_SIZE, "with no like job measured yet");
        break;
    default:
        snprintf(text, EXPLAIN_SIZE, "on the basis '%s'",
                 TEXT_ESCAPED(pattern_basis_name(pattern)));
    }
}

const char *explain_verdict(const struct decision *decision)
{
    bool started = decision->event == EVENT_STARTED;

    if (decision->mode == MODE_ENFORCE)
        return started ? "started" : decision->delay ? "delayed" : "admitted";
    if (decision->delay)
        return started ? "started against the advice to delay" : "would delay";
    return started ? "started" : "would run";
}

static void append_decision(const struct decision *decision, char *text)
{
    char cause[EXPLAIN_SIZE], pattern[EXPLAIN_SIZE];

    explain_cause(decision, cause);
    explain_pattern(&decision->pattern, pattern);
    text_append(text, EXPLAIN_SIZE, "%s: %s; pattern: %s", explain_verdict(decision), cause,
                pattern);
    if (decision->delay && decision->latest_release_s > 0)
        text_append(text, EXPLAIN_SIZE, "; latest release %s",
                    units_time(decision->latest_release_s).text);
    explain_basis(&decision->pattern, pattern);
    text_append(text, EXPLAIN_SIZE, "; basis %s: %s",
                TEXT_ESCAPED(pattern_basis_name(&decision->pattern)), pattern);
}

void explain_log(const struct decision *decision, char text[EXPLAIN_SIZE])
{
    const struct appkey *key = &decision->pattern.key;

    snprintf(text, EXPLAIN_SIZE, "JobId=%" PRIu32 " ", decision->job_id);
    append_decision(decision, text);
    /* The user's text comes last, where it cannot pose as the verdict. */
    text_append(text, EXPLAIN_SIZE, "; user %s, %" PRIu32 " node%s, name %s",
                TEXT_ESCAPED(key->user), key->nodes, text_plural(key->nodes),
                TEXT_ESCAPED(key->name));
}

void explain_comment(const struct decision *decision, char text[EXPLAIN_SIZE])
{
    snprintf(text, EXPLAIN_SIZE, COMMENT_START);
    append_decision(decision, text);
    if (decision->event != EVENT_STARTED && decision->first_delayed_s > 0)
        text_append(text, EXPLAIN_SIZE, WAITING_SINCE "%.0f", floor(decision->first_delayed_s));
}

double explain_comment_first_delayed_s(const char *comment)
{
    const char *mark;
    uint64_t time_s;

    if (!comment || strncmp(comment, COMMENT_START, strlen(COMMENT_START)) != 0 ||
        !(mark = strrchr(comment, ';')) ||
        strncmp(mark, WAITING_SINCE, strlen(WAITING_SINCE)) != 0 ||
        !units_parse_count(mark + strlen(WAITING_SINCE), &time_s))
        return 0;
    return (double)time_s;
}
