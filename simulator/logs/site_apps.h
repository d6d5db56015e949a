/* Draws a generated site's applications. */
#pragma once

#include "simulator/logs/site_types.h"

/* Fills site->apps. */
int site_draw_apps(struct site *site, const struct appkey *keys, size_t key_count,
                   struct error *err);
