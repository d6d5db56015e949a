/* IOMiner's root-cause analysis (Wang et al. 2018, II-D and III-F), compared with the servers'
 * traffic. The paper leaves the reading of its factors to people; the thresholds here are ours. */
#include "analysis/storage/diagnosis.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/storage/ost_times.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/ost_inventory.h"

#define MOSTLY 0.5
#define CROWDED_OST 16 /* processes on each OST of one file */
#define MODEST_STRIPE 8
#define GOOD_EFFICIENCY 0.6
#define NEGLIGIBLE_IO 0.05 /* of the run time */
#define NEGLIGIBLE_IO_S 1
#define BUSY_NEIGHBOURS 0.25 /* of the OSTs' capacity */

const char *const diagnosis_verdict_names[] = {"not-slow", "own-pattern", "neighbours", "both",
                                               "slow-ost", "unexplained", NULL};

/* What the files say together. */
struct file_totals {
    const char *mount;
    struct bitmap osts; /* these four: of the files on that mount */
    double bytes, start_s, end_s;
    size_t critical;
    struct {
        char path[256];
        double exclusive_s, bytes, processes;
    } longest;
};

static int take_file(void *arg, const struct darshan_file_row *file, struct error *err)
{
    struct file_totals *files = arg;
    double bytes = file->read_bytes + file->write_bytes;

    if (file->exclusive_s > 0 && files->critical++ == 0) {
        TEXT_COPY(files->longest.path, file->path);
        files->longest.exclusive_s = file->exclusive_s;
        files->longest.bytes = bytes;
        files->longest.processes = file->processes;
    }
    if (bytes == 0 || strcmp(file->mount, files->mount) != 0)
        return 0;
    files->bytes += bytes;
    files->start_s = fmin(files->start_s, file->start_s);
    files->end_s = fmax(files->end_s, file->end_s);
    return bitmap_merge(&files->osts, file->osts) < 0 ? error_no_memory(err) : 0;
}

PRINTF_LIKE(3, 4)
static void find(struct diagnosis *diagnosis, const char *remedy, const char *format, ...)
{
    struct diagnosis_finding *finding = &diagnosis->findings[diagnosis->finding_count];
    va_list args;

    if (diagnosis->finding_count == DIAGNOSIS_MAX_FINDINGS)
        return;
    diagnosis->finding_count++;
    TEXT_COPY(finding->remedy, remedy);
    va_start(args, format);
    vsnprintf(finding->fact, sizeof finding->fact, format, args);
    va_end(args);
}

/* Small requests that follow one another are merged by the client, so they alone are no cause. */
static bool find_own_causes(struct diagnosis *diagnosis, const struct darshan_summary *log,
                            const struct file_totals *files)
{
    size_t before = diagnosis->finding_count;
    bool shared = files->longest.processes > 1;

    if (log->small > MOSTLY && log->nonconsecutive > MOSTLY)
        find(diagnosis,
             shared && !log->collective ? "use collective MPI-IO, which merges them"
                                        : "gather them into requests of 1 MiB or more",
             "%.0f%% of the requests on the critical path are small, and %.0f%% do not follow the "
             "one before",
             100 * log->small, 100 * log->nonconsecutive);
    if (log->processes_per_ost >= CROWDED_OST)
        find(diagnosis, "stripe the shared files over more OSTs (lfs setstripe -c)",
             "%.0f processes share each OST of the critical files", log->processes_per_ost);
    if (log->metadata > MOSTLY)
        find(diagnosis, "use fewer files, and keep them open",
             "%.0f%% of the time in I/O calls went to opening, closing and the like",
             100 * log->metadata);
    if (log->processes > 1 && !shared && files->longest.exclusive_s > MOSTLY * log->io_s &&
        files->longest.bytes > MOSTLY * (log->read_bytes + log->write_bytes))
        find(diagnosis, "spread that file's I/O over the processes",
             "one process of %.0f spends %.0f%% of the I/O time on %s", log->processes,
             100 * files->longest.exclusive_s / log->io_s, files->longest.path);
    return diagnosis->finding_count > before;
}

static void find_slow_osts(struct diagnosis *diagnosis, const struct ost_times *times)
{
    const struct ost_time *worst = NULL;

    for (const struct ost_time *ost = times->osts; ost < times->osts + times->count; ost++)
        if (ost->straggles && (!worst || ost->slowness > worst->slowness))
            worst = ost;
    if (!worst)
        return;
    diagnosis->slow_ost = worst->index;
    find(diagnosis, "have the OST checked; 'iogate stragglers' shows what else is known of it",
         "its files on OST %d took %.2f s each, against %.2f s on the median OST", worst->index,
         worst->mean_s, times->median_s);
}

/* Without counters for most of the time, nothing is said of the neighbours. */
static int measure_other_traffic(struct diagnosis *diagnosis, struct kb *kb,
                                 const struct file_totals *files, struct error *err)
{
    double ost_s = (files->end_s - files->start_s) * bitmap_count(files->osts);
    struct ost_traffic sum;
    double total_bytes;

    if (!(ost_s > 0))
        return 0;
    if (kb_ost_traffic(kb, diagnosis->filesystem, &files->osts, files->start_s, files->end_s, &sum,
                       err) < 0)
        return -1;
    if (sum.known_s < MOSTLY * ost_s)
        return 0;
    total_bytes = fmax(files->bytes, (sum.read_bytes + sum.write_bytes) * ost_s / sum.known_s);
    diagnosis->own_share = files->bytes / total_bytes;
    diagnosis->neighbour_load =
        (total_bytes - files->bytes) / ost_s / diagnosis->ost_capacity_bytes_per_s;
    return 0;
}

static bool find_neighbours(struct diagnosis *diagnosis, const struct darshan_summary *log)
{
    bool busy = diagnosis->neighbour_load >= BUSY_NEIGHBOURS;

    if (log->ost_count == 0)
        find(diagnosis, "on Lustre, build Darshan with its Lustre module",
             "the log names no OSTs, so neither its bandwidth nor its neighbours can be judged");
    else if (isnan(diagnosis->neighbour_load))
        find(diagnosis, "",
             "there are no counters of its OSTs for that time, so its neighbours cannot be judged");
    else if (busy)
        find(diagnosis,
             "run it when the storage is quieter, or have the gate space out the heavy jobs",
             "others used %.0f%% of its OSTs' capacity meanwhile; only %.0f%% of their traffic was "
             "its own",
             100 * diagnosis->neighbour_load, 100 * diagnosis->own_share);
    return busy;
}

/* A file that is written now and then lies on the critical path for all the time between, so the
 * slowest process's time in I/O calls is the better measure. */
static double time_in_io_s(const struct darshan_summary *log)
{
    return log->slowest_s > 0 ? log->slowest_s : log->io_s;
}

static enum diagnosis_verdict judge_bandwidth(struct diagnosis *diagnosis,
                                              const struct darshan_summary *log,
                                              const struct file_totals *files)
{
    bool own, neighbours;

    if (diagnosis->efficiency >= GOOD_EFFICIENCY) {
        find(diagnosis, "", "it reached %.0f%% of its OSTs' capacity, taken as %s each",
             100 * diagnosis->efficiency, units_rate(diagnosis->ost_capacity_bytes_per_s).text);
        return DIAGNOSIS_NOT_SLOW;
    }
    own = find_own_causes(diagnosis, log, files);
    neighbours = find_neighbours(diagnosis, log);
    if (own)
        return neighbours ? DIAGNOSIS_BOTH : DIAGNOSIS_OWN_PATTERN;
    if (!neighbours)
        find(diagnosis, "look at the critical files (--files)",
             "none of the five factors stands out");
    return neighbours ? DIAGNOSIS_NEIGHBOURS : DIAGNOSIS_UNEXPLAINED;
}

static enum diagnosis_verdict judge(struct diagnosis *diagnosis, const struct darshan_summary *log,
                                    const struct file_totals *files, const struct ost_times *times)
{
    double io_s = time_in_io_s(log);
    enum diagnosis_verdict verdict;

    if (io_s < NEGLIGIBLE_IO_S || io_s < NEGLIGIBLE_IO * (log->end_s - log->start_s)) {
        find(diagnosis, "", "it spent only %s of %s on I/O", units_duration(io_s).text,
             units_duration(log->end_s - log->start_s).text);
        return DIAGNOSIS_NOT_SLOW;
    }
    find_slow_osts(diagnosis, times);
    if (diagnosis->slow_ost >= 0)
        return DIAGNOSIS_SLOW_OST;
    verdict = judge_bandwidth(diagnosis, log, files);
    if (diagnosis->capacity_assumed)
        find(diagnosis, "set load.ost_capacity",
             "the verdict rests on an assumed capacity of the OSTs");
    return verdict;
}

/* Many processes that fill a few OSTs are slow all the same: they could have had more. */
static double efficiency(const struct darshan_summary *log, double capacity_bytes_per_s)
{
    double osts = fmax(log->ost_count, log->processes_per_ost >= CROWDED_OST ? MODEST_STRIPE : 1);

    if (log->ost_count == 0) /* not Lustre, or Darshan was built without that module */
        return NAN;
    return (log->read_bytes + log->write_bytes) / time_in_io_s(log) /
           (fmin(osts, log->processes) * capacity_bytes_per_s);
}

/* Each OST as the gate sees it: by its pool, else as probed or learned. */
static int find_capacity(struct diagnosis *diagnosis, struct kb *kb,
                         const struct settings *settings, struct bitmap osts, struct error *err)
{
    struct ost_inventory inventory;
    double sum = 0;
    int status = ost_inventory_read(&inventory, kb, err);

    for (size_t index = 0; status == 0 && index < 8 * osts.size; index++) {
        struct target_name target;
        struct ost_properties placement;

        if (!bitmap_has(osts, index))
            continue;
        target_of_ost(&target, diagnosis->filesystem, (int)index);
        placement = ost_inventory_find(&inventory, settings, &target);
        sum += placement.capacity_bytes_per_s;
        diagnosis->capacity_assumed |= placement.origin == CAPACITY_ASSUMED;
    }
    diagnosis->ost_capacity_bytes_per_s = sum > 0 ? sum / (double)bitmap_count(osts) : NAN;
    ost_inventory_release(&inventory);
    return status;
}

int diagnosis_make(struct diagnosis *diagnosis, struct kb *kb, const struct settings *settings,
                   const struct darshan_summary *log, struct error *err)
{
    struct ost_times times;
    struct file_totals files = {.mount = times.mount, .start_s = INFINITY};
    int status = -1;

    *diagnosis = (struct diagnosis){.own_share = NAN, .neighbour_load = NAN, .slow_ost = -1};
    if (ost_times_measure(&times, kb, log, err) == 0 &&
        kb_darshan_files(kb, log->log, take_file, &files, err) == 0 &&
        (!*times.mount ||
         kb_darshan_filesystem(kb, settings, times.mount, diagnosis->filesystem, err) == 0) &&
        find_capacity(diagnosis, kb, settings, files.osts, err) == 0) {
        diagnosis->critical_files = files.critical;
        diagnosis->efficiency = efficiency(log, diagnosis->ost_capacity_bytes_per_s);
        if ((status = measure_other_traffic(diagnosis, kb, &files, err)) == 0)
            diagnosis->verdict = judge(diagnosis, log, &files, &times);
    }
    free(times.osts);
    free(files.osts.bits);
    return status;
}
