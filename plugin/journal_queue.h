/* What the hooks leave for the plugin's thread to log and to write to the journal. */
#pragma once

#include "plugin/logging.h"
#include "statefiles/journal.h"

struct decisions {
    struct decision *items;
    size_t count, capacity;
};

/* Starts as {0}. It is bounded: what does not fit is dropped, and that is reported. */
struct outbox {
    struct decisions decisions;
    struct tag *tags;
    size_t tag_count, tag_capacity;
    bool overflowed;
};

bool outbox_append(struct decisions *list, const struct decision *decision);
void outbox_add_decision(struct outbox *outbox, const struct decision *decision);
void outbox_add_tag(struct outbox *outbox, const struct tag *tag);

/* A declared pattern has only its user's number. Looks the names up, so it may block. */
void outbox_name_users(struct decisions *list);

/* Logs and writes everything, and clears the outbox. */
void outbox_deliver(struct outbox *outbox, const char *state_dir, struct logging_alarm *alarm);
void outbox_clear(struct outbox *outbox);
