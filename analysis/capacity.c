/* Looks the capacity of each of a file system's OSTs up in the atlas. */
#include "analysis/capacity.h"

#include <stdlib.h>

#include "knowledgebase/ost_inventory.h"
#include "knowledgebase/traffic.h"

static int place_all(struct capacities *capacities, struct ost_inventory *inventory,
                     const struct settings *settings, const struct target_name *targets,
                     size_t count, struct error *err)
{
    capacities->bytes_per_s = calloc(count + 1, sizeof *capacities->bytes_per_s);
    if (!capacities->bytes_per_s)
        return error_no_memory(err);
    for (size_t i = 0; i < count; i++) {
        struct placement placement = ost_inventory_place(inventory, settings, &targets[i]);

        capacities->assumed |= placement.origin == CAPACITY_ASSUMED;
        capacities->bytes_per_s[i] = placement.capacity_bytes_per_s;
        capacities->mean_bytes_per_s += placement.capacity_bytes_per_s / (double)count;
    }
    return 0;
}

int capacities_read(struct capacities *capacities, struct kb *kb, const struct settings *settings,
                    const char *filesystem, struct error *err)
{
    struct target_name *targets;
    struct ost_inventory inventory;
    size_t count;
    int status;

    *capacities = (struct capacities){0};
    if (kb_targets(kb, filesystem, &targets, &count, err) < 0)
        return -1;
    status = ost_inventory_read(&inventory, kb, err);
    if (status == 0)
        status = place_all(capacities, &inventory, settings, targets, count, err);
    ost_inventory_release(&inventory);
    free(targets);
    return status;
}
