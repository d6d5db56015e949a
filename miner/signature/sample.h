/* The traffic during an application's runs, and the steps that make a signature of it. For this
 * folder only. Steps that take no `err` return -1 when memory runs out. */
#pragma once

#include "knowledgebase/traffic.h"
#include "miner/runs.h"
#include "miner/signature/types.h"

/* A burst on a set of OSTs that rise together. Times count from the run's start. */
struct ost_burst {
    double start_s; /* these two are finer than the sampling step */
    double end_s;
    double bytes; /* that lie evenly on its OSTs */
    double peak_bytes_per_s;
    double unevenness; /* all that its OSTs gained, over `bytes` */
    double crowding;   /* the highest rate on any of them, over its own */
    size_t osts;
    double first_cell_s;
    size_t cells;
    double *bytes_per_s;
};

struct run_sample {
    double duration_s;
    double first_cell_s; /* where the first cell begins: before the run */
    size_t cells;
    double *bytes_per_s;      /* summed over the OSTs; 0 where unknown */
    struct ost_burst *bursts; /* by their first cell */
    size_t burst_count, burst_capacity;
};

struct sample_set {
    struct run_sample items[SIGNATURE_MAX_RUNS];
    size_t count;
    size_t osts;
    double step_s;
};

/* Samples of one length, second by second. */
struct prepared {
    double *rows[SIGNATURE_MAX_RUNS];
    size_t count;
    size_t seconds;
};

/* Takes the newest runs that the traffic covers. Release `set` after a failure too. */
int sample_set_read(struct sample_set *set, struct kb *kb, const struct kb_filesystem *filesystem,
                    const struct app_runs *app, const struct signature_options *options,
                    struct error *err);
void sample_set_release(struct sample_set *set);

/* Finds a sample's bursts. `rates` has sample->cells for each OST in turn, none unknown. */
int ost_bursts_find(struct run_sample *sample, const float *rates, size_t osts, double step_s);

/* Places a burst's edges, given that it runs at `bytes_per_s` in its first and last cell. */
void burst_place_edges(struct ost_burst *burst, double bytes_per_s, double step_s);

/* Outlier elimination, granularity refinement, duration correction and noise reduction (4.4.1).
 * Release `prepared` after a failure too. */
int prepared_make(struct prepared *prepared, const struct sample_set *set);
void prepared_release(struct prepared *prepared);

/* Gives a signature its length, all silent. */
int signature_allocate(struct signature *signature, double seconds);

/* Spreads a rate over [from_s, to_s). */
void signature_add_rate(struct signature *signature, double from_s, double to_s,
                        double bytes_per_s);

double signature_volume(const struct signature *signature);

/* Wavelet, CLIQUE and generation (4.4.2 to 4.4.4). *agreed_bytes is the part of the result that
 * most samples show at once, at the same size. */
int signature_by_clique(struct signature *signature, const struct prepared *prepared,
                        double *agreed_bytes);

/* Follows the bursts that recur from run to run, and lays them out without contention. */
int signature_by_osts(struct signature *signature, struct sample_set *set);

int signature_by_dtw(struct signature *signature, const struct prepared *prepared);
int signature_by_median(struct signature *signature, const struct sample_set *set);
