/* One value of a listing, and how a field's name and unit read in a table. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/units.h"

enum cell_unit {
    UNIT_NONE,
    UNIT_BYTES,
    UNIT_RATE,
    UNIT_SECONDS,
    UNIT_SECONDS_PER_BYTE,
    UNIT_TIME,
};

/* The unit that a field's name gives it, as in read_bytes, period_s or start. */
enum cell_unit cell_unit_of(const char *field);

/* PERIOD for period_s: the values carry the unit. */
void cell_header(char *header, size_t size, const char *field);

/* A number for people, never with an exponent. */
struct units_text cell_show(double value, enum cell_unit unit);

void cell_print_csv(const char *text);

/* False when memory runs out. */
bool cell_print_json(const char *text);
