/* Tracks every OST, MDT and job: turns their samples into the load table. Any thread may call any
 * function. Time is passed in. */
#pragma once

#include "common/clock.h"
#include "common/records.h"
#include "knowledgebase/metadata_levels.h"
#include "knowledgebase/ost_health.h"
#include "knowledgebase/traffic.h"
#include "loadtable/view.h"

/* A silent OST is listed as unknown for this long, and is then taken to have been retired. */
#define TRACKER_REMEMBER_S 86400
/* Time stamps that are off by more than this are reported. */
#define TRACKER_SKEW_S 30
/* A sample stamped further ahead than this says nothing of the present. */
#define TRACKER_MAX_AHEAD_S 300

struct tracker;

/* NULL when memory runs out. */
struct tracker *tracker_create(const struct settings *settings);
void tracker_destroy(struct tracker *tracker);

/* Takes new settings. Returns 1 if histograms were emptied, because their windows or bands have
 * changed; else 0, or -1 when memory runs out. */
int tracker_configure(struct tracker *tracker, const struct settings *settings);

/* Takes a sample of any kind. One that is no later than the target's last is ignored. */
void tracker_sample(struct tracker *tracker, const struct counter_sample *sample,
                    struct clock_pair now);

void tracker_pool(struct tracker *tracker, const struct pool_record *pool);

/* Takes all that kb_ost_health gives, in place of what it gave before. */
void tracker_ost_health(struct tracker *tracker, const struct ost_health *health, size_t count);

void tracker_metadata_levels(struct tracker *tracker, const char *filesystem,
                             const struct metadata_levels *levels);

void tracker_job_sample(struct tracker *tracker, const struct job_sample *sample,
                        struct clock_pair now);
void tracker_job_census(struct tracker *tracker, const struct job_census *census,
                        struct clock_pair now);

/* Takes over `rows`, which are on the heap, in place of the last ones from sstat. */
void tracker_sstat(struct tracker *tracker, struct load_job *rows, size_t count, double steady_s);

/* Takes an interval from the history, but for the time that samples have covered already. Each
 * OST's intervals come in order. */
void tracker_add_history(struct tracker *tracker, const struct traffic_interval *interval,
                         struct clock_pair now);

/* Lists an OST, as unknown if nothing else comes from it. */
void tracker_expect(struct tracker *tracker, const char *target, struct clock_pair now);

bool tracker_lists(struct tracker *tracker, const char *target);

/* Whether anything has changed since the last view. */
bool tracker_changed(struct tracker *tracker);

/* The load now, for load_view_destroy. NULL when memory runs out. */
struct load_view *tracker_view(struct tracker *tracker, double steady_s);

/* The largest offset past TRACKER_SKEW_S of an OST's newest sample, once for each such sample: its
 * stamp less the time that it arrived, with the OST's name. 0 if there is none. */
double tracker_skew_s(struct tracker *tracker, double steady_s, char target[TARGET_NAME_SIZE]);
