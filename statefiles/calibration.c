/* The threshold table, and how a calibration is stored. */
#include "statefiles/calibration.h"

#include <math.h>
#include <string.h>

#include "statefiles/record.h"

/* A learned capacity drifts. Beyond this factor the bands are other bands. */
#define CAPACITY_TOLERANCE 1.25

const double calibration_demand_edges[] = {0, 1.0 / 3, 2.0 / 3, INFINITY};
const double calibration_share_edges[] = {0, 0.08, 0.16, 1};

/* A weight, or a cell of the table counted row by row. */
struct indexed_value {
    int index;
    double value;
};

static const struct field head_fields[] = {
    FIELD(INT, calibration, bands),
    FIELD(INT, calibration, runs),
    FIELD(REAL, calibration, made_s),
    {0},
};
static const struct field figure_fields[] = {
    FIELD(INT, indexed_value, index),
    FIELD(REAL, indexed_value, value),
    {0},
};
static const struct field filesystem_fields[] = {
    FIELD(TEXT, calibrated_filesystem, name),
    FIELD(REAL, calibrated_filesystem, ost_capacity_bytes_per_s),
    {0},
};

static int class_of(const double *edges, double value)
{
    int found = 0;

    while (found + 1 < CALIBRATION_CLASSES && value >= edges[found + 1])
        found++;
    return found;
}

struct calibration_cell calibration_cell(const struct pattern *pattern, double capacity_bytes_per_s)
{
    return (struct calibration_cell){
        class_of(calibration_demand_edges, pattern_ost_bytes_per_s(pattern) / capacity_bytes_per_s),
        class_of(calibration_share_edges, pattern_io_share(pattern)),
    };
}

double calibration_default_sensitivity(const struct pattern *pattern, double capacity_bytes_per_s)
{
    double demand = fmin(1, pattern_ost_bytes_per_s(pattern) / capacity_bytes_per_s);

    return (0.5 + demand) * (1 + pattern_io_share(pattern));
}

double calibration_limit(const struct calibration *calibration, struct calibration_cell cell,
                         double impact_factor)
{
    double sensitivity = calibration->sensitivities[cell.demand][cell.share];

    return 1 + (impact_factor - 1) / (sensitivity > 0 ? sensitivity : 1);
}

bool calibration_applies(const struct calibration *calibration, const char *filesystem, int bands,
                         double capacity_bytes_per_s)
{
    for (size_t i = 0; calibration->bands == bands && i < calibration->filesystem_count; i++) {
        double ratio = capacity_bytes_per_s / calibration->filesystems[i].ost_capacity_bytes_per_s;

        if (strcmp(calibration->filesystems[i].name, filesystem) == 0)
            return ratio <= CAPACITY_TOLERANCE && ratio >= 1 / CAPACITY_TOLERANCE;
    }
    return false;
}

void calibration_print(FILE *out, const struct calibration *calibration)
{
    if (calibration->bands == 0)
        return;
    record_print_line(out, "calibration", head_fields, calibration);
    for (size_t i = 0; i < calibration->filesystem_count; i++)
        record_print_line(out, "calibrated", filesystem_fields, &calibration->filesystems[i]);
    for (int i = 0; i < calibration->bands; i++)
        record_print_line(out, "weight", figure_fields,
                          &(struct indexed_value){i, calibration->weights[i]});
    for (int i = 0; i < CALIBRATION_CLASSES * CALIBRATION_CLASSES; i++) {
        const double *row = calibration->sensitivities[i / CALIBRATION_CLASSES];

        record_print_line(out, "sensitivity", figure_fields,
                          &(struct indexed_value){i, row[i % CALIBRATION_CLASSES]});
    }
}

static int parse_figure(const char *line, int count, struct indexed_value *figure,
                        struct error *err)
{
    if (record_parse(line, figure_fields, figure, err) < 0)
        return -1;
    if (figure->index >= count || !isfinite(figure->value) || figure->value <= 0)
        return error_set(err, "a calibrated figure is out of range");
    return 0;
}

int calibration_take_line(struct calibration *calibration, const char *line, struct error *err)
{
    struct indexed_value figure = {0};

    if (record_has_tag(line, "calibration")) {
        if (record_parse(line, head_fields, calibration, err) < 0)
            return -1;
        if (calibration->bands > SETTINGS_MAX_BANDS)
            return error_set(err, "the calibration has more than %d bands", SETTINGS_MAX_BANDS);
    } else if (record_has_tag(line, "calibrated")) {
        if (calibration->filesystem_count == SETTINGS_MAX_FILESYSTEMS)
            return error_set(err, "more than %d calibrated file systems", SETTINGS_MAX_FILESYSTEMS);
        return record_parse(line, filesystem_fields,
                            &calibration->filesystems[calibration->filesystem_count++], err);
    } else if (record_has_tag(line, "weight")) {
        if (parse_figure(line, calibration->bands, &figure, err) < 0)
            return -1;
        calibration->weights[figure.index] = figure.value;
    } else if (record_has_tag(line, "sensitivity")) {
        if (parse_figure(line, CALIBRATION_CLASSES * CALIBRATION_CLASSES, &figure, err) < 0)
            return -1;
        calibration->sensitivities[figure.index / CALIBRATION_CLASSES]
                                  [figure.index % CALIBRATION_CLASSES] = figure.value;
    }
    return 0;
}
