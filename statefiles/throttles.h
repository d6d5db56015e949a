/* The throttles that administrators asked for, and what iogated has done about them. Each of the
 * two files has one writer: `iogate throttle`, under a lock, and iogated. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

#define THROTTLES_KEPT 1000 /* the newest requests, as the record of who did what */
#define THROTTLE_WHOLE_JOB UINT32_MAX
#define THROTTLE_SERVER_SIZE 256
#define THROTTLE_RULE_NAME_SIZE 16 /* Lustre's limit; up to 2.14 a longer name crashes a server */

enum tbf_service {
    TBF_OST_IO,
    TBF_MDT,
    TBF_SERVICES,
};

struct throttle_request {
    uint64_t serial;
    uint32_t job_id;  /* a job, or a whole array or heterogeneous job */
    uint32_t task_id; /* one task of that array, or THROTTLE_WHOLE_JOB */
    char user[64];
    char name[256];
    double bytes_per_s; /* 0 leaves it alone, as does the next */
    double ops_per_s;
    double request_bytes; /* of one bulk request, since TBF counts requests */
    char by[64];
    double start_s;
    double end_s;
    char stopped_by[64]; /* who ended it early; end_s is then when */
};

struct throttle_requests {
    struct throttle_request *items; /* by serial */
    size_t count, capacity;
};

enum throttle_state {
    THROTTLE_WAITING, /* for iogated, or for a task to run */
    THROTTLE_ACTIVE,
    THROTTLE_FAILED,   /* no server has taken it; iogated goes on trying */
    THROTTLE_REMOVING, /* it has ended, and a server still has its rule */
    THROTTLE_ENDED,
};
extern const char *const throttle_state_names[];

struct throttle_outcome {
    uint64_t serial;
    int state;      /* enum throttle_state */
    double ended_s; /* 0 until then */
    char problem[512];
};

/* A rule that a server may have. It is stored before it is started, and until it is stopped. */
struct server_rule {
    uint64_t serial;
    char server[THROTTLE_SERVER_SIZE];
    int service; /* enum tbf_service */
    char name[THROTTLE_RULE_NAME_SIZE];
};

struct throttle_status {
    struct throttle_outcome *outcomes;
    size_t outcome_count, outcome_capacity;
    struct server_rule *rules;
    size_t rule_count, rule_capacity;
};

/* A missing file reads as empty. Free or release the result after a failure too. */
int throttle_requests_read(const char *state_dir, struct throttle_requests *requests,
                           struct error *err);
int throttle_requests_write(const char *state_dir, const struct throttle_requests *requests,
                            struct error *err);

int throttle_status_read(const char *state_dir, struct throttle_status *status, struct error *err);
int throttle_status_write(const char *state_dir, const struct throttle_status *status,
                          struct error *err);
void throttle_status_release(struct throttle_status *status);

/* NULL if iogated has not seen that request. */
struct throttle_outcome *throttle_outcome_of(const struct throttle_status *status, uint64_t serial);
