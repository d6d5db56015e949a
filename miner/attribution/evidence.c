/* Says in words why an application has a pattern, or why it has none. */
#include <inttypes.h>

#include "common/text.h"
#include "common/units.h"
#include "miner/attribution/burst_merge.h"
#include "miner/attribution/findings.h"

#define SAY(finding, ...) text_append((finding)->evidence, sizeof((finding)->evidence), __VA_ARGS__)

static void say_what(const struct dossier *dossier, const struct claim *claim, bool with_period,
                     struct finding *finding)
{
    const char *what = claim_reads(claim) ? "reads" : "writes";
    double size =
        claim->members.count ? claim_size(claim) : claim->shape.ost_size * claim->shape.footprint;

    if (claim->habit == HABIT_STREAM)
        SAY(finding, "steady %s of %s", what, units_rate(size).text);
    else if (claim->habit == HABIT_STARTUP)
        SAY(finding, "a start-up read of %s", units_bytes(size).text);
    else
        SAY(finding, "%s of %s", what, units_bytes(size).text);
    if (claim->period_s > 0 && with_period)
        SAY(finding, " every %s", units_duration(claim->period_s).text);
    SAY(finding, " on %.0f OST%s of %s", claim->shape.footprint,
        text_plural((size_t)claim->shape.footprint), dossier->filesystem);
}

static void say_runs(const struct claim *claim, struct finding *finding)
{
    static const char *const sights[SIGHTS] = {
        [SIGHT_SHOWN] = "show it",
        [SIGHT_OBSCURED] = "too short or too crowded to tell",
        [SIGHT_ABSENT] = "where it is not seen for much of the time",
        [SIGHT_OUTLASTS] = "with it going on before their start or after their end",
    };

    SAY(finding, "\nruns:");
    for (int sight = 0; sight < SIGHTS; sight++)
        if (claim->runs[sight] > 0 || sight == SIGHT_SHOWN)
            SAY(finding, "%s %d %s", sight ? "," : "", claim->runs[sight], sights[sight]);
    if (claim->period_s > 0 && claim->members.count > 0)
        SAY(finding, "\nbursts: %zu seen, %d due under other traffic, %d due but missing",
            claim->members.count, claim->hidden, claim->missing);
    if (claim->verdict >= VERDICT_CHANCE)
        SAY(finding,
            "\nchance: %.1f%% of like spans at other times show it at all; p = %.0e for these runs",
            100 * claim->control_share, claim->chance);
}

static void say_rival(const struct dossier *dossier, const struct claim *claim,
                      struct finding *finding)
{
    const struct appkey *key = &dossier->input->log->apps[claim->rival].key;

    SAY(finding, "%s's %s", TEXT_ESCAPED(key->user), TEXT_ESCAPED(key->name));
    SAY(finding, " (%" PRIu32 " node%s)", key->nodes, text_plural(key->nodes));
}

static void say_verdict(const struct dossier *dossier, const struct claim *claim,
                        struct finding *finding)
{
    if (claim->verdict == VERDICT_UNSUPPORTED &&
        claim->runs[SIGHT_OUTLASTS] > claim->runs[SIGHT_SHOWN]) {
        SAY(finding, " go on outside %d of its %d examined runs", claim->runs[SIGHT_OUTLASTS],
            claim->examined_runs);
        return;
    }
    SAY(finding, " in %d of %d examined runs", claim->runs[SIGHT_SHOWN], claim->examined_runs);
    if (claim->verdict == VERDICT_UNSUPPORTED) {
        SAY(finding, ", which is too few");
    } else if (claim->verdict == VERDICT_UNTIED) {
        SAY(finding, ", but they are not seen to end when the runs do");
    } else if (claim->verdict == VERDICT_CHANCE) {
        SAY(finding, ", which could be chance");
    } else if (claim->verdict != VERDICT_UPHELD) {
        SAY(finding, ", but ");
        say_rival(dossier, claim, finding);
        SAY(finding, " explains that %s", claim->verdict == VERDICT_LOST ? "better" : "as well");
    }
}

static void say_sampling(const struct claim *chief, struct finding *finding)
{
    const struct pattern *pattern = &finding->pattern;
    struct units_text step = units_duration(chief->shape.step_s);

    if (pattern->steady && pattern->peak_is_lower_bound)
        SAY(finding,
            "\nsampling: steps of %s show no period, so the rate is the mean of what was seen",
            step.text);
    else if (pattern->peak_is_lower_bound)
        SAY(finding, "\nsampling: a burst is under two steps of %s, so its rate is a lower bound",
            step.text);
}

static void say_pieces(const struct dossier *dossier, const struct claim *chief,
                       struct finding *finding)
{
    struct whole_burst whole;

    if (burst_merge(dossier->events, chief, &whole))
        SAY(finding, "\npieces: that is a part of each burst, and a whole one is %s",
            units_bytes(whole.bytes).text);
}

static void say_rest(const struct dossier *dossier, const struct claim *chief,
                     struct finding *finding)
{
    for (size_t i = 0; i < dossier->count; i++) {
        const struct claim *claim = &dossier->claims[i];

        if (claim == chief)
            continue;
        SAY(finding, "\nalso: ");
        say_what(dossier, claim, !finding->pattern.steady, finding);
        say_verdict(dossier, claim, finding);
    }
}

void finding_explain(const struct dossier *dossier, const struct claim *chief,
                     struct finding *finding)
{
    const struct claim *claim = chief;

    if (!claim && dossier->count > 0)
        claim = dossier->claims;
    else if (!claim && dossier->closest->verdict != VERDICT_NONE)
        claim = dossier->closest;

    if (!claim && finding->examined_runs < 2) {
        SAY(finding, "one run cannot tell its traffic from that of other jobs");
        return;
    }
    if (!claim) {
        SAY(finding, "no burst or stream on %s recurs in its %d examined runs", dossier->filesystem,
            finding->examined_runs);
        return;
    }
    if (!chief)
        SAY(finding, "%s", claim->verdict == VERDICT_UPHELD ? "only " : "no pattern of its own: ");
    say_what(dossier, claim, !finding->pattern.steady, finding);
    say_verdict(dossier, claim, finding);
    say_runs(claim, finding);
    if (chief) {
        if (claim_has_tasks(chief))
            SAY(finding, "\ntasks: %.1f jobs run at once, and the pattern is that of one",
                chief->job_time_s / chief->shown_s);
        say_pieces(dossier, chief, finding);
        say_sampling(chief, finding);
        say_rest(dossier, chief, finding);
    }
}
