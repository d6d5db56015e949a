/* A generated site as files that `iogate import` reads. */
#pragma once

#include <stdio.h>

#include "simulator/logs/site.h"

/* Writes jobs.txt (as sacct -P), traffic.csv and truth.json into `dir`, which it creates. It
 * replaces an earlier site, known by its truth.json, but no other files of those names. On failure
 * it removes what it wrote. */
int site_write_files(const struct site *site, const char *dir, struct error *err);

/* Writes what truth.json holds. */
int site_print_truth(const struct site *site, FILE *out, struct error *err);
