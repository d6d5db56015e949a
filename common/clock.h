/* The clocks. Programs read them at their edge and pass the time down. */
#pragma once

/* Seconds since the epoch. */
double clock_now_s(void);

/* Seconds since boot: the same for every process on this host, and never stepped. */
double clock_steady_s(void);
