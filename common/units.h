/* Numbers with units, as people write and read them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Each parser takes the whole string or returns false. Only units_parse_real takes a sign. */
bool units_parse_count(const char *text, uint64_t *count);
bool units_parse_real(const char *text, double *value);
/* 90, 90s, 5m, 5 min, 1h30m, 2d, 1w, 250ms. A bare number is seconds. */
bool units_parse_duration(const char *text, double *seconds);
/* 4096, 500MB, 1.5 GiB. kB to PB are powers of 1000, KiB to PiB of 1024. Mb or Gb, which
 * would be bits, is refused. */
bool units_parse_bytes(const char *text, double *bytes);
/* Bytes, with or without "/s". */
bool units_parse_rate(const char *text, double *bytes_per_s);

/* For "%.*f": two decimals, or as many more as tell a figure from its limit. */
int units_decimals_apart(double value, double limit);

/* Returned by value, so a call can stand in a printf: units_bytes(n).text. NAN gives "-". */
struct units_text {
    char text[40];
};

struct units_text units_bytes(double bytes);      /* 1.50 GB */
struct units_text units_rate(double bytes_per_s); /* 500 MB/s */
struct units_text units_duration(double seconds); /* 2.5s, 5m10s, 3h20m, 2d4h */
struct units_text units_time(double epoch_s);     /* 2026-01-05T10:00:00, local as in Slurm */
struct units_text units_amount(double value);     /* 0.5, 12, 1,234,567 */
struct units_text units_chance(double chance);    /* p = 0.003, p < 0.0001 */
struct units_text units_percent(double share);    /* 0.03%, 4.2%, 87% */
struct units_text units_exact(double value);      /* few digits, yet reads back as `value` */
