/* The hosts of a list, spelt out. */
#pragma once

#include <stddef.h>

#include "common/error.h"

struct host_names {
    char **names;
    size_t count;
    char *text; /* that they point into */
};

/* Spells a list out, through scontrol. "" has no hosts. Release `hosts` after a failure too. */
int host_names_read(const char *text, struct host_names *hosts, struct error *err);
void host_names_release(struct host_names *hosts);
