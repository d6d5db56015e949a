/* Writes the shared-memory load table. The caller sees to it that a folder has only one writer. */
#pragma once

#include "common/error.h"
#include "loadtable/view.h"

struct loadtable_writer;

/* An earlier writer's table stays until the first loadtable_publish. Fails for a user whose table
 * the readers would refuse. */
struct loadtable_writer *loadtable_writer_create(const char *state_dir, struct error *err);

/* Publishes `view`, whose OSTs' ages are as of `steady_s` (clock_steady_s). A table that has been
 * removed, or whose permissions have been changed, is made anew. */
int loadtable_publish(struct loadtable_writer *writer, const struct load_view *view,
                      double steady_s, struct error *err);

/* Removes the table too. Accepts NULL. */
void loadtable_writer_destroy(struct loadtable_writer *writer);
