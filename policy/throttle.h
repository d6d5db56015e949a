/* The rules of Lustre's token bucket filter (TBF) that carry out a throttle. No I/O, no clock. */
#pragma once

#include "common/settings.h"
#include "statefiles/throttles.h"

#define TBF_MAX_RATE 65534 /* requests a second; the highest that every version takes */
#define THROTTLE_MAX_S 86400

/* The running jobs that a request covers. */
struct throttled_jobs {
    uint32_t *ids; /* ascending */
    size_t count;
    double nodes; /* of all of them */
};

struct tbf_rule {
    enum tbf_service service;
    char name[THROTTLE_RULE_NAME_SIZE]; /* follows from all the rest, so a change is a new rule */
    char ids[3800];                     /* a command has at most 4,095 bytes */
    int rate;                           /* requests a second, for each bucket */
    bool floored; /* throttle.min_requests kept the rate above what was asked for */
    double total; /* the most that this lets the jobs do: bytes or operations a second */
};

/* Whether the request's time has begun and not ended. A clock that steps back ends it too. */
bool throttle_is_due(const struct throttle_request *request, double now_s);

/* Visits the rules for one service, which has `servers` servers: none if the request leaves the
 * service alone, several for a large array. Fails if history.jobid_pattern gives no safe match. */
typedef int tbf_rule_fn(void *arg, const struct tbf_rule *rule, struct error *err);
int throttle_each_rule(const struct settings *settings, const struct throttle_request *request,
                       const struct throttled_jobs *jobs, enum tbf_service service, size_t servers,
                       tbf_rule_fn *visit, void *arg, struct error *err);

/* Command lines for a server's shell. They hold only numbers and checked characters. */
struct tbf_command {
    char text[4096];
};

struct tbf_command tbf_start_command(const struct tbf_rule *rule);
struct tbf_command tbf_stop_command(enum tbf_service service, const char *name);
struct tbf_command tbf_read_command(enum tbf_service service);
/* What a site runs once. iogate never does: it would drop the site's own rules. */
struct tbf_command tbf_enable_command(enum tbf_service service);

/* Judges the output of tbf_read_command: 1 if the server can take a rule, 0 if it does not run the
 * service now, as a standby does not, or -1 with the reason. */
int tbf_check_server(enum tbf_service service, const char *output, struct error *err);
