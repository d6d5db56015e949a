/* An upper bound on any job's bytes: all that the OSTs moved while it ran. For this folder only. */
#pragma once

#include <stdbool.h>

#include "knowledgebase/kb.h"

struct server_bytes;

/* With `keep` it stores what it has to work out. */
struct server_bytes *server_bytes_open(struct kb *kb, bool keep, struct error *err);
void server_bytes_close(struct server_bytes *servers);

/* Lowers *bytes, which a run claims, to what the servers can have seen of it. The claim stands for
 * the part of the run in which their counters are unknown. */
int server_bytes_limit(struct server_bytes *servers, double start_s, double end_s, double *bytes,
                       struct error *err);
