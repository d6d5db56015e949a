/* Looks each OST's capacity up in the settings and the load table. */
#include "analysis/capacity.h"

#include <stdlib.h>

#include "common/text.h"
#include "knowledgebase/traffic.h"

static int compare_osts(const void *a, const void *b)
{
    return load_ost_compare(a, b);
}

/* 0 if it is not known. */
static double capacity_of(const struct target_name *target, const struct settings *settings,
                          const struct load_view *table)
{
    const struct pool_settings *pool = settings_ost_pool(settings, target->name);
    const struct load_ost *ost = NULL;
    struct load_ost key;
    double given;

    TEXT_COPY(key.name, target->name);
    TEXT_COPY(key.filesystem, target->filesystem);
    if (table && table->count > 0)
        ost = bsearch(&key, table->osts, table->count, sizeof key, compare_osts);
    given = settings_given_capacity(settings, target->filesystem,
                                    pool ? pool->name : (ost ? ost->pool : ""));
    if (given > 0 || !ost || ost->capacity_origin == CAPACITY_ASSUMED)
        return given;
    return ost->capacity_bytes_per_s;
}

int capacities_read(struct capacities *capacities, struct kb *kb, const struct settings *settings,
                    const struct load_view *table, const char *filesystem, struct error *err)
{
    struct target_name *targets;
    size_t count;

    *capacities = (struct capacities){0};
    if (kb_targets(kb, filesystem, &targets, &count, err) < 0)
        return -1;
    capacities->bytes_per_s = calloc(count + 1, sizeof *capacities->bytes_per_s);
    for (size_t i = 0; capacities->bytes_per_s && i < count; i++) {
        double known = capacity_of(&targets[i], settings, table);

        capacities->assumed |= known == 0;
        capacities->bytes_per_s[i] = known > 0 ? known : SETTINGS_ASSUMED_CAPACITY_BYTES_PER_S;
        capacities->mean_bytes_per_s += capacities->bytes_per_s[i] / (double)count;
    }
    free(targets);
    return capacities->bytes_per_s ? 0 : error_no_memory(err);
}
