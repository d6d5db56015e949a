/* A gate in enforce mode over one file system of 8 OSTs of 500 MB/s, for the policy's tests. */
#pragma once

#include "tests/lib/unit.h"

#include <stdlib.h>

#include "policy/gate.h"

#define OSTS 8
#define MOST_OSTS 1000
#define BANDS 16
#define T0 1700000000.0

/* A fifth of its time in I/O, at half the capacity of four OSTs. */
static const struct pattern heavy = {
    .key = {"ana", "ocean", 64},
    .filesystem = "scratch",
    .period_s = 300,
    .burst_bytes = 60e9,
    .burst_bytes_per_s = 1e9,
    .footprint = 4,
    .runtime_s = 7200,
};

static struct gate *gate;
static struct control *control;
static struct load_ost *osts; /* MOST_OSTS of them; the view starts with OSTS */
static struct load_view view;

/* OSTs `first` to `last` are saturated for `share` of the time, and idle for the rest. */
static inline void set_load(int first, int last, double share)
{
    for (int i = first; i <= last; i++) {
        osts[i] = (struct load_ost){.filesystem = "scratch",
                                    .known = true,
                                    .capacity_bytes_per_s = 5e8,
                                    .mean_bytes_per_s = share * 5e8};
        osts[i].band_share[0] = (float)(1 - share);
        osts[i].band_share[BANDS - 1] = (float)share;
    }
    gate_set_load(gate, &view, NULL);
}

static inline void configure(const char *key, const char *value)
{
    assert_int_equal(settings_set(&control->settings, key, value, NULL), 0);
    gate_set_control(gate, control);
}

static inline struct gate_job heavy_job(uint32_t id)
{
    return (struct gate_job){.id = id, .group_id = id, .pattern = &heavy, .limit_s = 86400};
}

/* Asks and records the answer, as a caller does. */
static inline struct decision decide_job(struct gate_job job, double now_s)
{
    struct decision decision;

    gate_ask(gate, &job, now_s, &decision);
    gate_note(gate, &job, now_s, &decision);
    return decision;
}

static inline struct decision decide(uint32_t id, double now_s)
{
    return decide_job(heavy_job(id), now_s);
}

static inline void start(uint32_t id, double now_s)
{
    struct gate_job job = heavy_job(id);

    gate_started(gate, &job, now_s, false);
}

static inline int gate_fixture_setup(void **state)
{
    (void)state;
    gate = gate_create();
    control = control_create();
    osts = calloc(MOST_OSTS, sizeof *osts);
    if (!gate || !control || !osts)
        return -1;
    control->mode = MODE_ENFORCE;
    configure("policy.rule", "aid");
    view = (struct load_view){.span_s = 1200, .bands = BANDS, .osts = osts, .count = OSTS};
    set_load(0, OSTS - 1, 0);
    return 0;
}

static inline int gate_fixture_teardown(void **state)
{
    (void)state;
    gate_destroy(gate);
    free(control);
    free(osts);
    return 0;
}

#define GATE_TEST(name) \
    cmocka_unit_test_setup_teardown(name, gate_fixture_setup, gate_fixture_teardown)
