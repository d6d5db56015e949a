/* The rate limit of one kind of log message. */
#pragma once

#include <stdbool.h>

/* Zero at first; its owner serializes the calls. */
struct log_limit {
    double logged_s;          /* by clock_steady_s */
    unsigned long suppressed; /* since then */
};

/* True, and the message counts as logged, if the last one is at least `interval_s` old. */
bool log_limit_allows(struct log_limit *limit, double interval_s);
