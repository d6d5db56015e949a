/* A signature as a plot. */
#include "analysis/report/signature_plot.h"

#include "common/text.h"
#include "common/units.h"

void signature_plot_make(struct signature_plot *drawing, const struct signature *signature,
                         const struct appkey *key, bool reads)
{
    snprintf(drawing->title, sizeof drawing->title, "%s of %s on %u node%s", key->name, key->user,
             key->nodes, text_plural(key->nodes));
    if (signature->disagrees && signature->expected_bytes > 0)
        text_append(drawing->title, sizeof drawing->title, " (doubtful: %s, but mining finds %s)",
                    units_bytes(signature->bytes).text,
                    units_bytes(signature->expected_bytes).text);
    else if (signature->from_pattern)
        text_append(drawing->title, sizeof drawing->title, " (as mined)");
    drawing->series = (struct plot_series){
        .style = PLOT_AREA, .y = signature->bytes_per_s, .count = signature->seconds};
    drawing->plot = (struct plot){
        .title = drawing->title,
        .x = {"time since the start", PLOT_SECONDS},
        .y = {reads ? "reads" : "writes", PLOT_BYTES_PER_S},
        .series = &drawing->series,
        .series_count = 1,
    };
}
