/* Whether gating would help, and what it has gained. */
#include <math.h>
#include <string.h>

#include "analysis/gate/assessment_text.h"
#include "analysis/gate/enforcement_gain.h"
#include "analysis/gate/waits.h"
#include "analysis/report/phrases.h"
#include "analysis/report/sections.h"
#include "common/text.h"
#include "common/units.h"

#define BEFORE_S (30 * 86400.0) /* of history that enforcement is compared with */

static void write_figures(FILE *out, const struct assessment *assessment)
{
    const struct gain *gain = assessment_gain(assessment);
    char caption[64] = "";

    fputs("<div class=\"figures\">\n", out);
    html_figure(out, units_bytes(assessment->by_bytes.total).text, "moved by jobs");
    if (!isnan(assessment->known_share))
        html_figure(out, phrase_share(assessment->known_share).text,
                    "of the heavy I/O known in time");
    html_figure(out, units_duration(gain->contended_s).text, "of contention, simulated");
    text_append(caption, sizeof caption, "node-hours to %s, %s",
                gain->net_node_hours < 0 ? "lose" : "gain",
                assessment->gain_count > 1 ? "at a guessed bandwidth" : "simulated");
    html_figure(out, phrase_amount(fabs(gain->net_node_hours)).text, caption);
    if (!isnan(assessment->unexplained_share))
        html_figure(out, phrase_share(assessment->unexplained_share).text,
                    "of the traffic unexplained");
    fputs("</div>\n", out);
}

int report_verdict(const struct report *report, struct error *err)
{
    FILE *out = report->out;
    struct assessment_text text;

    (void)err;
    assessment_word(&text, report->assessment, report->storms);
    html_element(out, "blockquote", "%s", text.paragraphs->text);
    if (report->assessment->verdict != VERDICT_NO_DATA)
        write_figures(out, report->assessment);
    fputs("<dl>\n", out);
    for (size_t i = 1; i < text.count; i++) {
        html_element(out, "dt", "%s", text.paragraphs[i].topic);
        html_element(out, "dd", "%s", text.paragraphs[i].text);
    }
    fputs("</dl>\n", out);
    if (strstr(text.paragraphs[text.count - 1].text, "--capacity"))
        html_paragraph(out, "'--capacity' is an option of 'iogate assess'. For this report, set "
                            "load.ost_capacity, the bandwidth of one OST.");
    return 0;
}

static void write_gain(FILE *out, const struct enforcement_gain *gain, double enforced_s)
{
    html_paragraph(out,
                   "The gate has enforced since %s. For the time since, the verdict above is about "
                   "further gain.",
                   units_time(enforced_s).text);
    if (isnan(gain->saved_node_hours)) {
        html_paragraph(out,
                       "Measuring its gain takes %d days before and %d days since with runs of "
                       "mined applications, timed in the OSTs' counters. There are %zu and %zu.",
                       ENFORCEMENT_MIN_DAYS, ENFORCEMENT_MIN_DAYS, gain->days_before,
                       gain->days_since);
        return;
    }
    html_paragraph(
        out,
        "Heavy jobs' I/O took %.2f times as long as at its best on %zu days before, and %.2f times "
        "on "
        "%zu days since. "
        "That is a %s of %s, give or take %s (95%% confidence)%s. A change in the jobs "
        "or the storage would count too.",
        gain->slowdown_before, gain->days_before, gain->slowdown_since, gain->days_since,
        gain->saved_node_hours < 0 ? "loss" : "gain",
        phrase_node_hours(fabs(gain->saved_node_hours)).text,
        phrase_amount(gain->margin_node_hours).text,
        fabs(gain->saved_node_hours) > gain->margin_node_hours ? "" : ", so it may be chance");
}

int report_enforcement(const struct report *report, struct error *err)
{
    struct waits waits;
    struct slowdowns slowdowns = {0};
    int status = waits_read(&waits, report->kb, report->state_dir, WAITS_BY_USER, report->to_s,
                            report->to_s, err);

    if (status == 0 && waits.enforced_s > 0 && waits.enforced_s < report->to_s) {
        const struct slowdown_filter filter = {waits.enforced_s - BEFORE_S, report->to_s,
                                               .progress = report->progress};

        status = slowdowns_measure(&slowdowns, report->kb, report->settings, &filter, err);

        struct enforcement_gain gain = enforcement_gain_of(&slowdowns, waits.enforced_s);
        write_gain(report->out, &gain, waits.enforced_s);
    }
    slowdowns_release(&slowdowns);
    waits_release(&waits);
    return status;
}
