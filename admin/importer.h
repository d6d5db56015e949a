/* Stores what one reader gives, all or nothing, and tells what that was. */
#pragma once

#include "knowledgebase/import/import.h"
#include "readers/metrics/prometheus.h"

/* For `replaces`, see kb_import_replace. */
int importer_file(struct kb *kb, bool replaces, const char *path,
                  const struct reader_options *options, struct error *err);

/* These two store a day at a time, up to now. They start `since_s` ago; or, if that is 0, where
 * they last stopped. */
int importer_sacct(struct kb *kb, bool replaces, double since_s, struct error *err);
int importer_prometheus(struct kb *kb, bool replaces, const struct prometheus_options *options,
                        double since_s, struct error *err);
