/* Measures one decision of the gate, in CPU time, with 1,000 OSTs and many heavy jobs running. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "common/array.h"
#include "policy/gate.h"

#define OSTS 1000
#define BANDS 16
#define APPS 10
#define NOW_S 1.7e9

enum change {
    NOTHING,
    RUNNING_JOBS,
    TABLE
};

static struct load_view view = {.span_s = 1200, .bands = BANDS, .count = OSTS};
static struct pattern *patterns;

static int invent_site(void)
{
    unsigned short seed[3] = {1, 2, 3};
    struct load_ost *osts = view.osts = calloc(OSTS, sizeof *osts);

    if (!osts || !(patterns = calloc(APPS, sizeof *patterns)))
        return -1;
    for (int i = 0; i < OSTS; i++) {
        double busy = 0.4 * erand48(seed);

        osts[i] = (struct load_ost){.filesystem = "scratch",
                                    .known = true,
                                    .capacity_bytes_per_s = 5e8,
                                    .mean_bytes_per_s = busy * 2.5e8};
        osts[i].band_share[0] = (float)(1 - busy);
        osts[i].band_share[BANDS / 2] = (float)busy;
    }
    for (int i = 0; i < APPS; i++)
        patterns[i] = (struct pattern){.key.nodes = 32,
                                       .filesystem = "scratch",
                                       .period_s = 300 + 50 * i,
                                       .burst_bytes = 32 * 2.5e8 * 30,
                                       .burst_bytes_per_s = 32 * 2.5e8,
                                       .footprint = 32,
                                       .runtime_s = 7200};
    return 0;
}

static struct gate_job job_of(uint32_t id)
{
    return (struct gate_job){.id = id, .group_id = id, .pattern = &patterns[id % APPS]};
}

static double microseconds(struct gate *gate, enum change change)
{
    int rounds = change == NOTHING ? 100000 : 500;
    clock_t began = clock();
    struct decision decision;

    for (int i = 0; i < rounds; i++) {
        struct gate_job job = job_of(10000 + i % 20);

        if (change == TABLE)
            gate_set_load(gate, &view, NULL);
        /* A step of the clock has the running jobs summed again, as a start does. */
        gate_ask(gate, &job, NOW_S + (change == RUNNING_JOBS ? 2 * (i % 2) : 0), &decision);
        gate_note(gate, &job, NOW_S, &decision);
    }
    return 1e6 * (double)(clock() - began) / CLOCKS_PER_SEC / rounds;
}

static int measure(struct control *control, const char *rule, uint32_t running)
{
    struct gate *gate = gate_create();

    if (!gate || settings_set(&control->settings, "policy.rule", rule, NULL) < 0) {
        gate_destroy(gate);
        return -1;
    }
    gate_set_control(gate, control);
    gate_set_load(gate, &view, NULL);
    for (uint32_t id = 1; id <= running; id++) {
        struct gate_job job = job_of(id);

        gate_started(gate, &job, NOW_S - 3000.0 * id / running, false);
    }
    printf("%-8s %7u", rule, running);
    for (enum change change = NOTHING; change <= TABLE; change++)
        printf(" %15.1f", microseconds(gate, change));
    putchar('\n');
    gate_destroy(gate);
    return 0;
}

int main(void)
{
    const uint32_t running[] = {10, 100, 1000};
    struct control *control = control_create();
    int rc = control ? invent_site() : -1;

    puts("rule     running     decision_us  after_start_us  after_table_us");
    for (size_t i = 0; rc == 0 && i < 2 * ARRAY_LENGTH(running); i++) {
        control->mode = MODE_ENFORCE;
        rc = measure(control, i % 2 ? "aid" : "default", running[i / 2]);
    }
    free(control);
    free(patterns);
    free(view.osts);
    return rc < 0;
}
