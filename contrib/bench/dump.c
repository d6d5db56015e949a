/* Prints one reading of a large file system, as `lctl get_param` of Lustre 2.15 would now: stats
 * and job_stats, with the same job ids on every target. The last target is an MDT. usage: dump IDS
 * TARGETS ACTIVE_PERCENT START, where counters grow from the epoch time START. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "common/hash.h"

#define IDLE(name)                                                                           \
    "  " name " { samples:           0, unit: usecs, min:        0, max:        0, sum:    " \
    "            0, sumsq:                  0 }\n"
#define NO_BYTES(name)                                                                       \
    "  " name " { samples:           0, unit: bytes, min:        0, max:        0, sum:    " \
    "            0, sumsq:                  0 }\n"
#define COUNTED(name, unit)                                                                    \
    "  " name " { samples: %11llu, unit: " unit ", min:     4096, max:  4194304, sum: %16llu," \
    " sumsq:   1759218604441600 }\n"

/* clang-format off */
static const char ost_rest[] = IDLE("read:           ") IDLE("write:          ")
    IDLE("getattr:        ") IDLE("setattr:        ") IDLE("punch:          ")
    IDLE("sync:           ") IDLE("destroy:        ") IDLE("create:         ")
    IDLE("statfs:         ") IDLE("get_info:       ") IDLE("set_info:       ")
    IDLE("quotactl:       ") IDLE("prealloc:       ");
static const char mdt_rest[] = IDLE("mknod:          ") IDLE("link:           ")
    IDLE("unlink:         ") IDLE("mkdir:          ") IDLE("rmdir:          ")
    IDLE("rename:         ") IDLE("getattr:        ") IDLE("setattr:        ")
    IDLE("getxattr:       ") IDLE("setxattr:       ") IDLE("statfs:         ")
    IDLE("sync:           ") IDLE("samedir_rename: ") IDLE("crossdir_rename:")
    NO_BYTES("read_bytes:     ") NO_BYTES("write_bytes:    ") IDLE("punch:          ");
/* clang-format on */

/* Each entry has a rate of its own and some noise, and never falls. */
static unsigned long long requests_of(long id, long target, long elapsed_s)
{
    unsigned long long rate = 1 + hash_bytes(HASH_START, (long[]){id, target}, 2 * sizeof id) % 50;

    return rate * (elapsed_s + 1) +
           hash_bytes(HASH_START, (long[]){id, target, elapsed_s}, 3 * sizeof id) % rate;
}

static void print_target(long target, int is_mdt, long ids, long active_percent, long start_s)
{
    long now_s = time(NULL);
    unsigned long long bytes = 0;

    printf(is_mdt ? "mdt.fs-MDT0000.job_stats=\n" : "obdfilter.fs-OST%04lx.job_stats=\n", target);
    puts("job_stats:");
    for (long id = 1; id <= ids; id++) {
        long active_s = id % 100 < active_percent ? now_s : start_s;
        unsigned long long count = requests_of(id, target, active_s - start_s);

        printf("- job_id:          %ld\n  snapshot_time:   %ld\n", 5000000 + id, active_s);
        if (is_mdt)
            printf(COUNTED("open:           ", "usecs") COUNTED("close:          ", "usecs"), count,
                   count * 90, count, count * 40);
        else
            printf(NO_BYTES("read_bytes:     ") COUNTED("write_bytes:    ", "bytes"), count,
                   count * 4096);
        fputs(is_mdt ? mdt_rest : ost_rest, stdout);
        bytes += count * 4096;
    }
    if (!is_mdt)
        printf("obdfilter.fs-OST%04lx.stats=\nsnapshot_time %ld.000000000 secs.nsecs\n"
               "write_bytes 1 samples [bytes] 4096 4096 %llu\n",
               target, now_s, bytes);
}

int main(int argc, char **argv)
{
    static char buffer[1 << 16];
    long numbers[4];

    if (argc != 5) {
        fputs("usage: dump IDS TARGETS ACTIVE_PERCENT START\n", stderr);
        return 2;
    }
    for (int i = 0; i < 4; i++)
        numbers[i] = strtol(argv[i + 1], NULL, 10);
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    printf("%ld\n", (long)time(NULL));
    for (long target = 0; target < numbers[1]; target++)
        print_target(target, target + 1 == numbers[1], numbers[0], numbers[2], numbers[3]);
    return fflush(stdout) != 0;
}
