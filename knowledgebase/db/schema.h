/* The tables, as the migrations that build them. For this folder only. */
#pragma once

#include "knowledgebase/db/db.h"

/* SQL scripts, ended by NULL. Entry i takes a file from version i to i + 1. */
extern const char *const schema_migrations[];

int schema_latest(const char *const *migrations);

/* The file's version, 0 for an empty one. Fails for another program's file or a newer schema. */
int schema_version(struct kb *kb, const char *const *migrations, struct error *err);

/* Applies what is missing, each migration in its own transaction. */
int schema_migrate(struct kb *kb, const char *const *migrations, struct error *err);
