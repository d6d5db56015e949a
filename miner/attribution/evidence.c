/* Says in words why an application has a pattern, or why it has none. */
#include <inttypes.h>

#include "common/text.h"
#include "common/units.h"
#include "miner/attribution/burst_merge.h"
#include "miner/attribution/report.h"

#define SAY(detection, ...) \
    text_append((detection)->evidence, sizeof((detection)->evidence), __VA_ARGS__)

static void say_what(const struct attributed *found, const struct candidate *candidate,
                     bool with_period, struct detection *detection)
{
    const char *what = candidate_reads(candidate) ? "reads" : "writes";
    double size = candidate->members.count ? candidate_size(candidate)
                                           : candidate->shape.ost_size * candidate->shape.footprint;

    if (candidate->io_kind == IO_STARTUP)
        SAY(detection, "a start-up read of %s", units_bytes(size).text);
    else
        SAY(detection, "%s of %s", what, units_bytes(size).text);
    if (candidate->period_s > 0 && with_period)
        SAY(detection, " every %s", units_duration(candidate->period_s).text);
    SAY(detection, " on %.0f OST%s of %s", candidate->shape.footprint,
        text_plural((size_t)candidate->shape.footprint), found->filesystem);
}

static void say_runs(const struct candidate *candidate, struct detection *detection)
{
    static const char *const presences[PRESENCES] = {
        [PRESENCE_SHOWN] = "show it",
        [PRESENCE_OBSCURED] = "too short or too crowded to tell",
        [PRESENCE_ABSENT] = "where it is not seen for much of the time",
        [PRESENCE_OUTLASTS] = "with it going on before their start or after their end",
    };

    SAY(detection, "\nruns:");
    for (int presence = 0; presence < PRESENCES; presence++)
        if (candidate->runs[presence] > 0 || presence == PRESENCE_SHOWN)
            SAY(detection, "%s %d %s", presence ? "," : "", candidate->runs[presence],
                presences[presence]);
    if (candidate->period_s > 0 && candidate->members.count > 0)
        SAY(detection, "\nbursts: %zu seen, %d due under other traffic, %d due but missing",
            candidate->members.count, candidate->hidden, candidate->missing);
    if (candidate->outcome >= OUTCOME_CHANCE)
        SAY(detection,
            "\nchance: %.1f%% of like spans at other times show it at all; %s for these runs",
            100 * candidate->control_share, units_chance(candidate->chance).text);
}

static void say_other_app(const struct attributed *found, const struct candidate *candidate,
                          struct detection *detection)
{
    const struct appkey *key = &found->input->log->apps[candidate->other].key;

    SAY(detection, "%s's %s", TEXT_ESCAPED(key->user), TEXT_ESCAPED(key->name));
    SAY(detection, " (%" PRIu32 " node%s)", key->nodes, text_plural(key->nodes));
}

static void say_outcome(const struct attributed *found, const struct candidate *candidate,
                        struct detection *detection)
{
    if (candidate->outcome == OUTCOME_UNSUPPORTED &&
        candidate->runs[PRESENCE_OUTLASTS] > candidate->runs[PRESENCE_SHOWN]) {
        SAY(detection, " go on outside %d of its %d examined runs",
            candidate->runs[PRESENCE_OUTLASTS], candidate->examined_runs);
        return;
    }
    SAY(detection, " in %d of %d examined runs", candidate->runs[PRESENCE_SHOWN],
        candidate->examined_runs);
    if (candidate->outcome == OUTCOME_UNSUPPORTED) {
        SAY(detection, ", which is too few");
    } else if (candidate->outcome == OUTCOME_NO_END) {
        SAY(detection, ", but they are not seen to end when the runs do");
    } else if (candidate->outcome == OUTCOME_CHANCE) {
        SAY(detection, ", which could be chance");
    } else if (candidate->outcome != OUTCOME_ACCEPTED) {
        SAY(detection, ", but ");
        say_other_app(found, candidate, detection);
        SAY(detection, " explains that %s",
            candidate->outcome == OUTCOME_LOST ? "better" : "as well");
    }
}

static void say_sampling(const struct candidate *primary, struct detection *detection)
{
    const struct pattern *pattern = &detection->pattern;
    struct units_text step = units_duration(primary->shape.step_s);

    if (pattern->steady && pattern->peak_is_lower_bound)
        SAY(detection,
            "\nsampling: steps of %s show no period, so the rate is the mean of what was seen",
            step.text);
    else if (pattern->peak_is_lower_bound)
        SAY(detection, "\nsampling: a burst is under two steps of %s, so its rate is a lower bound",
            step.text);
}

static void say_fragments(const struct attributed *found, const struct candidate *primary,
                          struct detection *detection)
{
    struct whole_burst whole;

    if (burst_merge(found->events, primary, &whole))
        SAY(detection, "\nfragments: that is a part of each burst, and a whole one is %s",
            units_bytes(whole.bytes).text);
}

static void say_rest(const struct attributed *found, const struct candidate *primary,
                     struct detection *detection)
{
    for (size_t i = 0; i < found->count; i++) {
        const struct candidate *candidate = &found->candidates[i];

        if (candidate == primary)
            continue;
        SAY(detection, "\nalso: ");
        say_what(found, candidate, !detection->pattern.steady, detection);
        say_outcome(found, candidate, detection);
    }
}

void detection_explain(const struct attributed *found, const struct candidate *primary,
                       struct detection *detection)
{
    const struct candidate *candidate = primary;

    if (!candidate && found->count > 0)
        candidate = found->candidates;
    else if (!candidate && found->closest && found->closest->outcome != OUTCOME_NONE)
        candidate = found->closest;

    if (!candidate && detection->examined_runs < 2) {
        SAY(detection, "one run cannot tell its traffic from that of other jobs");
        return;
    }
    if (!candidate) {
        SAY(detection, "no burst on %s recurs in its %d examined runs", found->filesystem,
            detection->examined_runs);
        return;
    }
    if (!primary)
        SAY(detection, "%s",
            candidate->outcome == OUTCOME_ACCEPTED ? "only " : "no pattern of its own: ");
    say_what(found, candidate, !detection->pattern.steady, detection);
    say_outcome(found, candidate, detection);
    say_runs(candidate, detection);
    if (primary) {
        if (candidate_has_tasks(primary))
            SAY(detection, "\ntasks: %.1f jobs run at once, and the pattern is that of one",
                primary->job_time_s / primary->shown_s);
        say_fragments(found, primary, detection);
        say_sampling(primary, detection);
        say_rest(found, primary, detection);
    }
}
