/* The clocks. Programs read them at their edge and pass the time down. */
#pragma once

/* Seconds since the epoch. */
double clock_now_s(void);

/* Seconds since boot: the same for every process on this host, and never stepped. */
double clock_steady_s(void);

/* Both clocks, read together. */
struct clock_pair {
    double epoch_s;  /* what samples are stamped with */
    double steady_s; /* what ages are measured with */
};

struct clock_pair clock_pair_now(void);
