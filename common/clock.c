/* The clocks. */
#include "common/clock.h"

#include <time.h>

static double read_clock(clockid_t id)
{
    struct timespec now;

    clock_gettime(id, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double clock_now_s(void)
{
    return read_clock(CLOCK_REALTIME);
}

double clock_steady_s(void)
{
    return read_clock(CLOCK_BOOTTIME);
}

struct clock_pair clock_pair_now(void)
{
    return (struct clock_pair){clock_now_s(), clock_steady_s()};
}
