/* What follows from a pattern, and how it is stored. */
#include "statefiles/pattern.h"

#include <math.h>

const char *const demand_basis_names[] = {"mined",    "pinned", "running", "history", "similar",
                                          "declared", "none",   "unknown", NULL};

static const char *const likeness_names[] = {"name", "size", "user", NULL};

const struct field pattern_fields[] = {
    FIELD_AS("user", TEXT, pattern, key.user, NULL),
    FIELD_AS("name", TEXT, pattern, key.name, NULL),
    FIELD_AS("nodes", U32, pattern, key.nodes, NULL),
    FIELD(TEXT, pattern, filesystem),
    FIELD(INT, pattern, runs),
    FIELD(REAL, pattern, period_s),
    FIELD(REAL, pattern, burst_bytes),
    FIELD(REAL, pattern, burst_bytes_per_s),
    FIELD(INT, pattern, footprint),
    FIELD(REAL, pattern, runtime_s),
    FIELD(TEXT, pattern, pool),
    FIELD(FLAG, pattern, steady),
    FIELD(FLAG, pattern, peak_is_lower_bound),
    FIELD(REAL, pattern, first_burst_s),
    FIELD(REAL, pattern, read_share),
    FIELD(REAL, pattern, startup_read_bytes),
    FIELD(REAL, pattern, startup_read_s),
    FIELD(REAL, pattern, confidence),
    FIELD(REAL, pattern, metadata_ops_per_s),
    FIELD_OPEN_CHOICE(pattern, basis, demand_basis_names),
    FIELD_AS("likeness", CHOICE, pattern, likeness, likeness_names),
    {0},
};

bool basis_is_forecast(int basis)
{
    return basis == BASIS_RUNNING || basis == BASIS_HISTORY || basis == BASIS_SIMILAR ||
           basis == BASIS_NONE;
}

const char *pattern_basis_name(const struct pattern *pattern)
{
    return *pattern->basis_word ? pattern->basis_word : demand_basis_names[pattern->basis];
}

/* A figure that is missing or senseless counts as no demand, which can only admit. */
static double demand(double value)
{
    return isfinite(value) && value > 0 ? value : 0;
}

double pattern_io_share(const struct pattern *pattern)
{
    return fmin(1, demand(pattern_mean_bytes_per_s(pattern) / pattern->burst_bytes_per_s));
}

double pattern_mean_bytes_per_s(const struct pattern *pattern)
{
    if (pattern->steady)
        return demand(pattern->burst_bytes_per_s);
    return demand(demand(pattern->burst_bytes) / pattern->period_s);
}

double pattern_ost_bytes_per_s(const struct pattern *pattern)
{
    return demand(demand(pattern->burst_bytes_per_s) / pattern->footprint);
}
