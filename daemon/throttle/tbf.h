/* Runs lctl on one Lustre server, through throttle.command. */
#pragma once

#include "policy/throttle.h"

struct tbf_server {
    const char *command; /* for /bin/sh: $1 is the server, and $2 the line to run there */
    const char *name;
    enum tbf_service service;
    const int *stop_fd; /* as in struct subprocess */
};

/* As tbf_check_server. */
int tbf_probe(const struct tbf_server *server, struct error *err);

/* 1 if the server lacked the rule, 0 if it had it, or -1. */
int tbf_start(const struct tbf_server *server, const struct tbf_rule *rule, struct error *err);

/* 0 once the server is known to be without the rule. */
int tbf_stop(const struct tbf_server *server, const char *name, struct error *err);
