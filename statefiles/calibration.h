/* What `iogate calibrate` has learned for AID's rule (Liu 2016, 5.4.2). */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "common/settings.h"
#include "statefiles/pattern.h"

/* The threshold table has this many classes of burst throughput, and as many of I/O share. */
#define CALIBRATION_CLASSES 3

struct calibrated_filesystem {
    char name[FILESYSTEM_NAME_SIZE];
    double ost_capacity_bytes_per_s; /* that the bands divided */
};

/* A zeroed one has learned nothing. An OST's score is the I/O slowdown that its load causes. */
struct calibration {
    int bands;
    int runs; /* that it learned from */
    double made_s;
    double weights[SETTINGS_MAX_BANDS];
    /* By throughput class, then share class: a job is slowed by 1 + (score - 1) * sensitivity.
     * Stored in place of the limits, so that a new impact factor needs only `reload`. */
    double sensitivities[CALIBRATION_CLASSES][CALIBRATION_CLASSES];
    struct calibrated_filesystem filesystems[SETTINGS_MAX_FILESYSTEMS];
    size_t filesystem_count;
};

/* The classes' edges: a burst's demand on one OST over its capacity, and the share of I/O time. */
extern const double calibration_demand_edges[CALIBRATION_CLASSES + 1];
extern const double calibration_share_edges[CALIBRATION_CLASSES + 1];

struct calibration_cell {
    int demand, share;
};

struct calibration_cell calibration_cell(const struct pattern *pattern,
                                         double capacity_bytes_per_s);

/* What stands in for the table until one is learned, for scores from 0 (idle) to 1 (saturated). */
double calibration_default_sensitivity(const struct pattern *pattern, double capacity_bytes_per_s);

/* The highest score at which the cell's jobs are slowed by no more than `impact_factor`. */
double calibration_limit(const struct calibration *calibration, struct calibration_cell cell,
                         double impact_factor);

/* Whether it was learned on this file system, with bands that still mean the same. */
bool calibration_applies(const struct calibration *calibration, const char *filesystem, int bands,
                         double capacity_bytes_per_s);

/* Its lines in the control file. Taking a line of another kind does nothing. */
void calibration_print(FILE *out, const struct calibration *calibration);
int calibration_take_line(struct calibration *calibration, const char *line, struct error *err);
