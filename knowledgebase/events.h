/* What happened to the storage: the events that administrators note, and its current regime. */
#pragma once

#include <stddef.h>

#include "knowledgebase/kb.h"

#define EVENT_TEXT_SIZE 256

struct event {
    double time_s;
    char text[EVENT_TEXT_SIZE];
};

/* Replaces the event at that time. NULL removes it, and fails if there is none. */
int kb_event_set(struct kb *kb, double time_s, const char *text, struct error *err);

/* Oldest first. Free *events, after a failure too. */
int kb_events(struct kb *kb, struct event **events, size_t *count, struct error *err);

/* When the current regime began, as the runs last showed it; 0 if they showed no change. */
int kb_regime_set(struct kb *kb, double start_s, struct error *err);
int kb_regime(struct kb *kb, double *start_s, struct error *err);
