/* Writes a snapshot without mining one: write-snapshot STATE USER NAME NODES [NAME NODES]...
 * Each application writes 300 MB/s to each of 4 OSTs of scratch, for a third of its time.
 * With NODES.POOL it is in that pool, and writes for twice as long. */
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "common/diag.h"
#include "common/text.h"
#include "statefiles/snapshot.h"

#define MAX_APPLICATIONS 16

int main(int argc, char **argv)
{
    struct pattern *patterns;
    struct error err = {"out of memory"};
    struct snapshot *snapshot;
    size_t count = 0;
    int status;

    if (argc < 5 || argc % 2 == 0 || argc > 3 + 2 * MAX_APPLICATIONS) {
        diag_error("usage: write-snapshot STATE USER NAME NODES [NAME NODES]...");
        return 2;
    }
    if (!(patterns = calloc(MAX_APPLICATIONS, sizeof *patterns)))
        return 1;
    for (int i = 3; i < argc; i += 2) {
        const char *dot = strchr(argv[i + 1], '.');

        patterns[count] = (struct pattern){.filesystem = "scratch",
                                           .runs = 5,
                                           .period_s = 300,
                                           .burst_bytes = dot ? 240e9 : 120e9,
                                           .burst_bytes_per_s = 1.2e9,
                                           .footprint = 4,
                                           .runtime_s = 3600};
        TEXT_COPY(patterns[count].pool, dot ? dot + 1 : "");
        appkey_make(&patterns[count++].key, argv[2], argv[i], strtoul(argv[i + 1], NULL, 10));
    }
    snapshot = snapshot_create(patterns, count, clock_now_s());
    status = snapshot ? snapshot_write(argv[1], snapshot, &err) : -1;
    if (status < 0)
        diag_error("%s", err.text);
    snapshot_destroy(snapshot);
    free(patterns);
    return status < 0;
}
