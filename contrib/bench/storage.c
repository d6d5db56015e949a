/* Measures the knowledge base alone: stores invented counters in a new folder, then reads them. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

#include "common/diag.h"
#include "common/state.h"
#include "common/units.h"
#include "knowledgebase/import/import.h"
#include "knowledgebase/traffic.h"

#define START_MS INT64_C(1699999200000)
#define STEP_MS 2000
#define MINUTE_STEPS 30
#define HOUR_STEPS 1800
#define BUSY_PERCENT 12

struct ost {
    char name[TARGET_NAME_SIZE];
    uint64_t write_bytes;
};

struct site {
    struct ost *osts;
    uint64_t ost_count;
    uint64_t steps;
    uint64_t steps_per_import;
    unsigned short seed[3];
};

static double cpu_s(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static void report(const char *what, const struct site *site, double used_s)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    printf("%s: %.0f ns of CPU per sample, %.2f%% of the time covered, peak memory %s\n", what,
           used_s * 1e9 / (double)(site->steps * site->ost_count),
           used_s * 1e5 / (double)(site->steps * STEP_MS),
           units_bytes((double)usage.ru_maxrss * 1024).text);
}

static int import_steps(struct kb *kb, struct site *site, uint64_t first, struct error *err)
{
    struct kb_import *import = kb_import_begin(kb, err);
    struct record_sink sink = kb_import_sink(import);
    uint64_t end = first + site->steps_per_import;
    int status = import ? 0 : -1;

    for (uint64_t step = first; step < end && step < site->steps; step++) {
        for (struct ost *ost = site->osts; ost < site->osts + site->ost_count && !status; ost++) {
            if (nrand48(site->seed) % 100 < BUSY_PERCENT)
                ost->write_bytes += (uint64_t)(nrand48(site->seed) % 1000) << 20;

            struct counter_sample sample = {COUNTER_BYTES, ost->name,
                                            START_MS + (int64_t)step * STEP_MS,
                                            .values = {0, ost->write_bytes}};

            status = sink.counters(sink.arg, &sample, err);
        }
    }
    if (status == 0)
        status = kb_import_commit(import, NULL, err);
    kb_import_destroy(import);
    return status;
}

static int measure(struct kb *kb, struct site *site, struct error *err)
{
    double start_s = cpu_s();

    for (uint64_t i = 0; i < site->ost_count; i++)
        snprintf(site->osts[i].name, TARGET_NAME_SIZE, "bench-OST%04x", (unsigned)i);
    for (uint64_t step = 0; step < site->steps; step += site->steps_per_import) {
        if (import_steps(kb, site, step, err) < 0)
            return -1;
    }
    report("store", site, cpu_s() - start_s);
    start_s = cpu_s();
    for (uint64_t step = 0; step < site->steps; step += HOUR_STEPS) {
        struct traffic_grid *grid = kb_traffic_grid(kb, "bench", START_MS + (int64_t)step * STEP_MS,
                                                    STEP_MS, HOUR_STEPS, err);

        if (!grid)
            return -1;
        traffic_grid_destroy(grid);
    }
    report("read hourly grids", site, cpu_s() - start_s);
    return 0;
}

int main(int argc, char **argv)
{
    const struct history_settings history = {.max_gap_s = 900};
    struct site site = {.seed = {1}};
    struct error err = {"out of memory"};
    struct stat file;
    uint64_t hours;
    uint64_t minutes;

    if (argc != 5 || stat(argv[1], &file) == 0 || !units_parse_count(argv[2], &site.ost_count) ||
        !units_parse_count(argv[3], &hours) || !units_parse_count(argv[4], &minutes) ||
        site.ost_count == 0 || hours == 0 || minutes == 0) {
        diag_error("usage: storage NEW_FOLDER OSTS HOURS MINUTES_PER_IMPORT");
        return 2;
    }
    site.steps = hours * HOUR_STEPS;
    site.steps_per_import = minutes * MINUTE_STEPS;
    site.osts = calloc(site.ost_count, sizeof *site.osts);

    struct kb *kb = site.osts ? kb_open(argv[1], KB_WRITE, &history, &err) : NULL;
    int status = kb ? measure(kb, &site, &err) : -1;

    kb_close(kb);
    free(site.osts);
    if (status < 0)
        diag_error("%s", err.text);
    else if (stat(state_path(argv[1], STATE_KNOWLEDGE).text, &file) == 0)
        printf("size: %.2f bytes per sample\n",
               (double)file.st_size / (double)(site.steps * site.ost_count));
    return status < 0;
}
