/* Words an assessment. */
#include "analysis/gate/assessment_text.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "analysis/report/phrases.h"
#include "common/text.h"
#include "common/units.h"

#define NAMED_USERS 3

static void begin(struct assessment_text *text, const char *topic)
{
    text->paragraphs[text->count++] = (struct paragraph){.topic = topic};
}

PRINTF_LIKE(2, 3) static void say(struct assessment_text *text, const char *format, ...)
{
    struct paragraph *paragraph = &text->paragraphs[text->count - 1];
    size_t used = strlen(paragraph->text);
    va_list args;

    va_start(args, format);
    vsnprintf(paragraph->text + used, sizeof paragraph->text - used, format, args);
    va_end(args);
}

static struct units_text share_or_none(double share)
{
    return share == 0 ? (struct units_text){"none"} : phrase_share(share);
}

/* At the start of a sentence. */
static struct units_text opening_share(double share)
{
    struct units_text out = share_or_none(share);

    out.text[0] = (char)toupper((unsigned char)out.text[0]);
    return out;
}

static void word_verdict(struct assessment_text *text, const struct assessment *assessment)
{
    const struct gain *least = &assessment->gains[0], *most = least;

    begin(text, "Verdict");
    for (size_t i = 1; i < assessment->gain_count; i++) {
        least = assessment->gains[i].net_node_hours < least->net_node_hours ? &assessment->gains[i]
                                                                            : least;
        most = assessment->gains[i].net_node_hours > most->net_node_hours ? &assessment->gains[i]
                                                                          : most;
    }
    if (assessment->verdict == VERDICT_NO_DATA && assessment->jobs == 0)
        say(text, "Cannot tell: there are no finished jobs to judge.");
    else if (assessment->verdict == VERDICT_NO_DATA)
        say(text, assessment->has_counters
                      ? "Cannot tell: none of the traffic could be tied to a job."
                      : "Cannot tell: the job log does not say how much I/O any job did.");
    else if (assessment->verdict == VERDICT_UNEXPLAINED && assessment_misfits(assessment))
        say(text, "Cannot tell yet: the simulation does not come out as your history did.");
    else if (assessment->verdict == VERDICT_UNEXPLAINED)
        say(text, "Cannot tell yet: much of the traffic belongs to no job that iogate could name.");
    else if (assessment_is_short(assessment))
        say(text,
            "Cannot tell yet: the history is too short to rely on. Over its %s job%s in %s, gating "
            "%s.",
            units_amount((double)assessment->jobs).text, text_plural(assessment->jobs),
            units_duration(assessment->to_s - assessment->from_s).text,
            assessment->verdict == VERDICT_NO    ? "would not have helped"
            : assessment->verdict == VERDICT_YES ? "would have helped"
                                                 : "might have helped");
    else if (assessment->verdict == VERDICT_NO)
        say(text, "It would not help here. Gating would gain under %s of your node-hours.",
            units_percent(ASSESSMENT_LEAST_GAIN).text);
    else if (assessment->verdict == VERDICT_DEPENDS)
        say(text,
            "It depends on your storage's bandwidth, which iogate had to guess. Gating would gain "
            "between %s and %s.",
            units_amount(fmax(0, least->net_node_hours)).text,
            phrase_node_hours(most->net_node_hours).text);
    else
        say(text, "It would help. Gating would gain %s%s, %s of all.",
            phrase_amount_vanishes(least->net_node_hours) ? ""
            : assessment->gain_count > 1                  ? "at least "
                                                          : "about ",
            phrase_node_hours(least->net_node_hours).text,
            units_percent(least->net_node_hours / assessment->node_hours).text);
}

static void word_history(struct assessment_text *text, const struct assessment *assessment)
{
    begin(text, "History");
    say(text, "%s job%s from %.10s to %.10s", units_amount((double)assessment->jobs).text,
        text_plural(assessment->jobs), units_time(assessment->from_s).text,
        units_time(assessment->to_s).text);
    if (assessment->node_hours > 0)
        say(text, ", %s", phrase_node_hours(assessment->node_hours).text);
    say(text, ".");
}

static void word_users(struct assessment_text *text, const struct assessment *assessment)
{
    const struct top_users *top = &assessment->by_bytes;
    size_t named = 0;

    while (named < top->count && named < NAMED_USERS &&
           !phrase_share_vanishes(top->users[named].amount / top->total))
        named++;
    begin(text, "Who");
    say(text, "The jobs moved %s.", units_bytes(top->total).text);
    for (size_t i = 0; i < named; i++) {
        const struct user_total *user = &top->users[i];

        say(text, "%s %s%s %s",
            i == 0           ? ""
            : i + 1 == named ? " and"
                             : ",",
            *user->user ? phrase_name(user->user).text : "an unknown user", i ? "" : " moved",
            units_percent(user->amount / top->total).text);
        if (*user->largest_name)
            say(text, " (%s)", phrase_name(user->largest_name).text);
    }
    say(text, "%s", named ? "." : "");
}

static void word_foresight(struct assessment_text *text, const struct assessment *assessment)
{
    begin(text, "Foresight");
    if (isnan(assessment->known_share))
        say(text, "No single job was heavy, so there was nothing to foresee.%s",
            assessment_gain(assessment)->delayed_jobs > 0
                ? " Light jobs can still wait, where many alike start together."
                : "");
    else if (assessment->known_by_mining)
        say(text,
            "%s of the heavy applications' I/O came after enough runs to know them. The simulation "
            "knows them from the start, so it flatters.",
            opening_share(assessment->known_share).text);
    else
        say(text,
            "From earlier jobs, the gate would have known of %s of the heavy jobs' I/O before they "
            "started.",
            share_or_none(assessment->known_share).text);
    if (!isnan(assessment->innocent_share) && !assessment->known_by_mining)
        say(text, " It would have taken %s of the light jobs for heavy.",
            share_or_none(assessment->innocent_share).text);
}

static void word_contention(struct assessment_text *text, const struct assessment *assessment)
{
    const struct gain *gain = assessment_gain(assessment);

    begin(text, "Contention");
    say(text, "Simulated at %s, ", units_rate(gain->capacity_bytes_per_s).text);
    if (gain->contended_s < 1)
        say(text, "jobs never competed for bandwidth.");
    else
        say(text, "jobs competed for the storage for %s, %s of the time. That stalled them for %s.",
            units_duration(gain->contended_s).text,
            phrase_share(fmin(1, gain->contended_s / (assessment->to_s - assessment->from_s))).text,
            phrase_node_hours(gain->stalled_node_hours).text);
    if (!isnan(assessment->measured_slowdown))
        say(text,
            " Heavy jobs' I/O took %.2f times as long as at its best; the simulation makes it "
            "%.2f%s.",
            assessment->measured_slowdown, gain->slowdown,
            !assessment_misfits(assessment) ? "" : ", so distrust it");
}

static void word_waits(struct assessment_text *text, const struct gain *gain)
{
    if (phrase_amount_vanishes(gain->saved_node_hours))
        say(text, "Gating would hardly change the stalls.");
    else
        say(text, "Gating would %s %s of stalls.", gain->saved_node_hours < 0 ? "add" : "save",
            phrase_node_hours(fabs(gain->saved_node_hours)).text);
    say(text, " %s job%s would wait, %s on average, and leave ",
        units_amount((double)gain->delayed_jobs).text, text_plural(gain->delayed_jobs),
        units_duration(gain->mean_delay_s).text);
    if (gain->idled_node_hours == 0)
        say(text, "no node idle.");
    else
        say(text, "nodes idle for %s.", phrase_node_hours(gain->idled_node_hours).text);
    if (phrase_share_vanishes(gain->turnaround_change))
        say(text, " Mean turnaround would hardly change.");
    else
        say(text, " Mean turnaround would %s by %s.", gain->turnaround_change > 0 ? "rise" : "fall",
            units_percent(fabs(gain->turnaround_change)).text);
}

static void word_net_gain(struct assessment_text *text, const struct gain *gain)
{
    say(text, "%s ", units_rate(gain->capacity_bytes_per_s).text);
    if (phrase_amount_vanishes(gain->net_node_hours))
        say(text, "there is %s to gain", gain->net_node_hours > 0 ? "next to nothing" : "nothing");
    else
        say(text, "the net %s is %s", gain->net_node_hours < 0 ? "loss" : "gain",
            phrase_node_hours(fabs(gain->net_node_hours)).text);
}

static void word_gain(struct assessment_text *text, const struct assessment *assessment)
{
    const struct gain *gain = assessment_gain(assessment);

    begin(text, "Gain, cost");
    if (gain->delayed_jobs == 0)
        say(text, "No job would have waited, and nothing would be gained.");
    else
        word_waits(text, gain);
    if (assessment->gain_count == 1)
        return;
    say(text, " That bandwidth is a guess. At ");
    word_net_gain(text, &assessment->gains[0]);
    say(text, ", and at ");
    word_net_gain(text, &assessment->gains[assessment->gain_count - 1]);
    say(text, ".");
}

static void word_unexplained(struct assessment_text *text, const struct assessment *assessment)
{
    begin(text, "Unexplained");
    if (isnan(assessment->unexplained_share)) {
        say(text, "Unknown, without the servers' counters. sacct misses login nodes and data "
                  "movers, and counts pipes and cache hits too.");
        return;
    }
    if (assessment->unexplained_share == 0)
        say(text, "The jobs account for all of the servers' traffic.");
    else
        say(text, "%s of the servers' traffic is accounted for by no job.",
            opening_share(assessment->unexplained_share).text);
    if (assessment->unexplained_busy_s > 0)
        say(text, " For %s that alone kept the storage busy, which the simulation does not show.",
            units_duration(assessment->unexplained_busy_s).text);
}

static void word_storms(struct assessment_text *text, const struct storm_list *storms)
{
    begin(text, "Metadata");
    say(text, "%zu storm%s, %s in all, which the gain above leaves out.", storms->total,
        text_plural(storms->total), units_duration(storms->total_s).text);
    if (*storms->largest->cause.text)
        say(text, " In the largest, %.200s.", storms->largest->cause.text);
}

static void word_next(struct assessment_text *text, const struct assessment *assessment,
                      const struct storm_list *storms)
{
    begin(text, "Next");
    if (assessment->verdict == VERDICT_UNEXPLAINED && assessment_misfits(assessment))
        say(text, "Check the bandwidth, and give it with '--capacity RATE'; 'iogate probe FOLDER' "
                  "times each OST. ");
    if (assessment->verdict <= VERDICT_UNEXPLAINED)
        say(text, "Give iogate each job's bytes: 'iogate assess --sacct' reads them if Slurm has "
                  "JobAcctGatherType set. "
                  "Lustre's job_stats serve too, and a file of sacct's output if it has the steps "
                  "(no -X), TRESUsageInTot and TRESUsageOutTot.");
    else if (assessment_is_short(assessment))
        say(text,
            "Run this again on more history. A verdict takes at least %d jobs and %d hours, and "
            "some weeks are better.",
            ASSESSMENT_LEAST_JOBS, ASSESSMENT_LEAST_SPAN_S / 3600);
    else if (assessment->verdict == VERDICT_DEPENDS)
        say(text, "Run this again with '--capacity RATE', the bandwidth of the whole file system, "
                  "such as 40GB/s. "
                  "If you do not know it, 'iogate probe FOLDER' times each OST.");
    else if (assessment->verdict == VERDICT_YES)
        say(text,
            "Run iogated and the plugin in advise mode for a week, which delays no job. Then see "
            "'iogate report'.%s",
            assessment->gain_count > 1 ? " '--capacity RATE' narrows these figures." : "");
    else
        say(text,
            "Leave the gate out%s. If the file system is slow all the same, 'iogate top' names the "
            "jobs that load it.%s",
            storms->total > 0 ? ", unless those storms hurt" : "",
            assessment->gain_count > 1
                ? " If its bandwidth is below those guesses, run this again with '--capacity RATE'."
                : "");
}

void assessment_word(struct assessment_text *text, const struct assessment *assessment,
                     const struct storm_list *storms)
{
    text->count = 0;
    word_verdict(text, assessment);
    if (assessment->jobs > 0)
        word_history(text, assessment);
    if (assessment->verdict != VERDICT_NO_DATA) {
        word_users(text, assessment);
        word_foresight(text, assessment);
        word_contention(text, assessment);
        word_gain(text, assessment);
        word_unexplained(text, assessment);
    }
    if (storms->total > 0)
        word_storms(text, storms);
    word_next(text, assessment, storms);
}
