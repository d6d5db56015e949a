/* A signature as a plot. */
#pragma once

#include "analysis/report/plot.h"
#include "miner/signature/signature.h"

struct signature_plot {
    struct plot plot; /* points into this struct and into the signature */
    struct plot_series series;
    char title[APPKEY_USER_SIZE + APPKEY_NAME_SIZE + 128];
};

void signature_plot_make(struct signature_plot *drawing, const struct signature *signature,
                         const struct appkey *key, bool reads);
