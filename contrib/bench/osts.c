/* Prints the counters of made-up OSTs, each busy a fifth of the time, for contrib/bench/follow.
 *
 * osts COUNT lctl|exporter   one reading, now
 * osts COUNT HOURS           a traffic CSV of the last hours, at 2 s */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "common/hash.h"

#define STEP_MS 2000
#define PERIOD_MS 500000
#define BURST_MS 100000
#define BYTES_PER_MS 400000
#define START_MS INT64_C(1700000000000)

static uint64_t written_bytes(unsigned ost, int64_t time_ms)
{
    uint64_t own_ms = (uint64_t)(time_ms - START_MS) + (uint64_t)ost * 7919;
    uint64_t into_ms = own_ms % PERIOD_MS, busy_ms = own_ms / PERIOD_MS * BURST_MS;
    uint64_t noise = hash_bytes(HASH_START, &own_ms, sizeof own_ms) % 4096 * 4096;

    if (into_ms >= BURST_MS)
        return (busy_ms + BURST_MS) * BYTES_PER_MS + (UINT64_C(4096) * 4096);
    return (busy_ms + into_ms) * BYTES_PER_MS + (UINT64_C(4096) * 4096) + noise;
}

static void print_lctl(unsigned ost, int64_t now_ms)
{
    uint64_t bytes = written_bytes(ost, now_ms), requests = bytes >> 20;

    printf("oss%u: obdfilter.fs-OST%04x.stats=\n", ost / 8, ost);
    printf("oss%u: snapshot_time %" PRId64 ".%03d000000 secs.nsecs\n", ost / 8, now_ms / 1000,
           (int)(now_ms % 1000));
    for (int writes = 0; writes < 2; writes++)
        printf("oss%u: %s_bytes %" PRIu64 " samples [bytes] 4096 1048576 %" PRIu64 "\n", ost / 8,
               writes ? "write" : "read", requests, writes ? bytes : bytes / 4);
    for (int writes = 0; writes < 2; writes++)
        printf("oss%u: %s %" PRIu64 " samples [usecs] 10 90000 %" PRIu64 " 1\n", ost / 8,
               writes ? "write" : "read", requests, requests * (2000 + ost % 100));
}

static void print_exporter(unsigned ost, int64_t now_ms)
{
    for (int writes = 0; writes < 2; writes++)
        printf("lustre_%s_bytes_total{component=\"ost\",target=\"fs-OST%04x\"} %" PRIu64 "\n",
               writes ? "write" : "read", ost, written_bytes(ost, now_ms) / (writes ? 1 : 4));
}

static void print_history(unsigned count, int64_t from_ms, int64_t to_ms)
{
    puts("time,target,read_bytes,write_bytes");
    for (int64_t time_ms = from_ms; time_ms < to_ms; time_ms += STEP_MS) {
        for (unsigned ost = 0; ost < count; ost++) {
            uint64_t bytes = written_bytes(ost, time_ms);

            printf("%" PRId64 ",fs-OST%04x,%" PRIu64 ",%" PRIu64 "\n", time_ms, ost, bytes / 4,
                   bytes);
        }
    }
}

int main(int argc, char **argv)
{
    int64_t now_ms = (int64_t)(clock_now_s() * 1000);
    unsigned count;
    long hours;

    if (argc != 3) {
        fputs("usage: osts COUNT lctl|exporter|HOURS\n", stderr);
        return 2;
    }
    count = strtoul(argv[1], NULL, 10);
    hours = strtol(argv[2], NULL, 10);
    if (hours > 0)
        print_history(count, now_ms - hours * 3600000, now_ms);
    for (unsigned ost = 0; ost < count && hours <= 0; ost++)
        (strcmp(argv[2], "lctl") == 0 ? print_lctl : print_exporter)(ost, now_ms);
    return fflush(stdout) != 0;
}
