/* The traffic of all file systems together, read an hour at a time as it is needed. */
#include "knowledgebase/server_bytes.h"

#include <math.h>
#include <stdlib.h>

#include "common/hash.h"
#include "common/idmap.h"
#include "knowledgebase/burst_cache.h"
#include "knowledgebase/hour_cache.h"
#include "knowledgebase/series/samples.h"
#include "knowledgebase/traffic.h"

#define CELL_S 15
#define CELLS (3600 / CELL_S)
/* Of the OSTs that reported in that hour, for a cell to be known. */
#define KNOWN_SHARE 0.9
/* A client writes dirty pages back for this long after the job has ended. */
#define WRITEBACK_S 30

struct hour_bytes {
    float cells[CELLS]; /* NAN: unknown */
};

struct server_bytes {
    struct kb *kb;
    bool keep;
    struct kb_filesystem *filesystems;
    size_t count;
    double first_s, last_s;
    double step_s;      /* the longest between samples, over which bytes are spread */
    struct idmap hours; /* struct hour_bytes */
};

struct server_bytes *server_bytes_open(struct kb *kb, bool keep, struct error *err)
{
    struct server_bytes *servers = calloc(1, sizeof *servers);

    if ((servers ? kb_filesystems(kb, &servers->filesystems, &servers->count, err)
                 : error_no_memory(err)) < 0) {
        free(servers);
        return NULL;
    }
    servers->kb = kb;
    servers->keep = keep;
    servers->first_s = INFINITY;
    for (size_t i = 0; i < servers->count; i++) {
        servers->first_s = fmin(servers->first_s, (double)servers->filesystems[i].first_ms / 1000);
        servers->last_s = fmax(servers->last_s, (double)servers->filesystems[i].last_ms / 1000);
        servers->step_s = fmax(servers->step_s, (double)servers->filesystems[i].step_ms / 1000);
    }
    return servers;
}

void server_bytes_close(struct server_bytes *servers)
{
    if (!servers)
        return;
    idmap_clear(&servers->hours);
    free(servers->filesystems);
    free(servers);
}

/* Returns whether the file system has any counters in that hour. */
static bool add_grid(const struct traffic_grid *grid, struct hour_bytes *sum)
{
    double bytes[CELLS] = {0}, known[CELLS] = {0}, most = 0;

    for (size_t i = 0; i < grid->target_count * CELLS; i++) {
        double rate = grid->read_bytes_per_s[i] + grid->write_bytes_per_s[i];

        if (!isnan(rate)) {
            bytes[i % CELLS] += rate * CELL_S;
            most = fmax(most, ++known[i % CELLS]);
        }
    }
    for (size_t i = 0; most > 0 && i < CELLS; i++)
        sum->cells[i] += known[i] >= KNOWN_SHARE * most ? (float)bytes[i] : NAN;
    return most > 0;
}

static int sum_hour(const struct server_bytes *servers, int64_t hour, struct hour_bytes *sum,
                    struct error *err)
{
    int64_t from_ms = hour * HOUR_MS;
    bool any = false, missing = false;

    for (size_t i = 0; i < servers->count; i++) {
        const struct kb_filesystem *filesystem = &servers->filesystems[i];
        struct traffic_grid *grid;

        if (filesystem->last_ms <= from_ms || filesystem->first_ms >= from_ms + HOUR_MS)
            continue;
        grid = kb_traffic_grid(servers->kb, filesystem->name, from_ms, CELL_S * INT64_C(1000),
                               CELLS, err);
        if (!grid)
            return -1;
        any = true;
        missing |= !add_grid(grid, sum);
        traffic_grid_destroy(grid);
    }
    for (size_t i = 0; (missing || !any) && i < CELLS; i++)
        sum->cells[i] = NAN;
    return 0;
}

static int read_hour(const struct server_bytes *servers, int64_t hour, struct hour_bytes *sum,
                     struct error *err)
{
    struct hour_key key = {HOUR_SERVER_BYTES, hour, HASH_START};
    void *data = NULL;
    size_t size = 0;

    for (size_t i = 0; i < servers->count; i++) {
        uint64_t part;

        if (kb_traffic_fingerprint(servers->kb, servers->filesystems[i].name, hour * HOUR_MS,
                                   (hour + 1) * HOUR_MS, &part, err) < 0)
            return -1;
        key.fingerprint = hash_bytes(key.fingerprint, &part, sizeof part);
    }
    if (hour_cache_get(servers->kb, key, &data, &size, err) < 0)
        return -1;
    if (size == sizeof *sum)
        *sum = *(struct hour_bytes *)data;
    free(data);
    if (size == sizeof *sum)
        return 0;
    if (sum_hour(servers, hour, sum, err) < 0)
        return -1;
    return servers->keep ? hour_cache_put(servers->kb, key, sum, sizeof *sum, err) : 0;
}

static const struct hour_bytes *hour_of(struct server_bytes *servers, int64_t hour,
                                        struct error *err)
{
    struct hour_bytes *sum = idmap_find(&servers->hours, (uint32_t)hour);

    if (sum)
        return sum;
    sum = idmap_obtain(&servers->hours, (uint32_t)hour, sizeof *sum);
    return (sum ? read_hour(servers, hour, sum, err) : error_no_memory(err)) < 0 ? NULL : sum;
}

int server_bytes_limit(struct server_bytes *servers, double start_s, double end_s, double *bytes,
                       struct error *err)
{
    double from_s = fmax(start_s - servers->step_s, servers->first_s);
    double to_s = fmin(end_s + servers->step_s + WRITEBACK_S, servers->last_s);
    double seen = 0, known_s = 0;
    const struct hour_bytes *hour = NULL;

    if (from_s >= to_s)
        return 0;
    for (int64_t cell = (int64_t)(from_s / CELL_S); (double)cell * CELL_S < to_s && seen < *bytes;
         cell++) {
        double cell_s = (double)cell * CELL_S;

        if ((!hour || cell % CELLS == 0) && !(hour = hour_of(servers, cell / CELLS, err)))
            return -1;
        if (!isnan(hour->cells[cell % CELLS])) {
            seen += hour->cells[cell % CELLS];
            known_s += fmax(0, fmin(end_s, cell_s + CELL_S) - fmax(start_s, cell_s));
        }
    }
    *bytes = fmin(*bytes, seen + *bytes * (1 - known_s / (end_s - start_s)));
    return 0;
}
