/* On how many OSTs, and in which pool, an application moves its bytes, where no train shows it. */
#pragma once

#include "miner/attribution/events.h"
#include "miner/runs.h"

struct footprint_guess {
    double osts; /* 0 if nothing stands out */
    size_t pool; /* as in struct ost_event */
};

/* The site's events by footprint. Release with free(); NULL when memory runs out. */
struct footprints *footprints_create(const struct events *events);

/* The footprint whose bytes are most in excess during the application's newest runs. */
struct footprint_guess footprints_guess(const struct footprints *all, const struct app_runs *app,
                                        enum event_direction direction);
