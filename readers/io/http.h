/* Bounded requests to one web server. No proxy is used and no redirect is followed, so a token
 * reaches that server alone. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/error.h"

struct http_options {
    const char *ca_file;    /* NULL or "": the system's authorities */
    const char *token_file; /* NULL or "": no token. Read anew for each request */
    double timeout_s;       /* for a whole request */
    size_t max_bytes;       /* of an answer, once it is decompressed */
    const int *stop_fd;     /* a request ends once this is readable; or NULL */
};

struct http_answer {
    int fd; /* the body, from its start; the client's own, until the next request */
    size_t bytes;
    long status;       /* 0 if none came */
    bool overstrained; /* too large or too slow: asking for less may help */
};

struct http;

/* Keeps its connection between requests. The options' strings outlive it. */
struct http *http_create(const struct http_options *options, struct error *err);
void http_destroy(struct http *http);

/* Fails unless the status is 200; the body may then say why. Neither the error nor such a body
 * holds the token. */
int http_get(struct http *http, const char *url, struct http_answer *answer, struct error *err);

/* Appends `text` to the URL in `to`, percent-encoded. */
void http_append_escaped(char *to, size_t size, const char *text);
