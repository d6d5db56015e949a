/* The rate limit of one kind of log message. */
#include "common/log_limit.h"

#include "common/clock.h"

bool log_limit_allows(struct log_limit *limit, double interval_s)
{
    double steady_s = clock_steady_s();

    if (limit->logged_s > 0 && steady_s - limit->logged_s < interval_s) {
        limit->suppressed++;
        return false;
    }
    *limit = (struct log_limit){.logged_s = steady_s};
    return true;
}
