/* Looks each OST of a file system up in the inventory. */
#include "knowledgebase/ost_list.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/hash.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/ost_inventory.h"
#include "knowledgebase/traffic.h"

static uint16_t number_pool(struct ost_list *list, const char *name)
{
    uint16_t number = *name != '\0';

    while (*list->pool_names[number] && strcmp(list->pool_names[number], name) != 0)
        number++;
    TEXT_COPY(list->pool_names[number], name);
    return number;
}

static void look_up_all(struct ost_list *list, struct ost_inventory *inventory,
                        const struct settings *settings)
{
    list->least_bytes_per_s = INFINITY;
    for (size_t i = 0; i < list->count; i++) {
        struct ost_properties ost = ost_inventory_find(inventory, settings, &list->targets[i]);

        list->pools[i] = number_pool(list, ost.pool);
        list->bytes_per_s[i] = ost.capacity_bytes_per_s;
        list->mean_bytes_per_s += ost.capacity_bytes_per_s / (double)list->count;
        list->least_bytes_per_s = fmin(list->least_bytes_per_s, ost.capacity_bytes_per_s);
        list->assumed |= ost.origin == CAPACITY_ASSUMED;
    }
}

/* A new OST like the others leaves it as it was, and so keeps what was cached under it. */
static uint64_t hash_of(const struct ost_list *list)
{
    uint64_t hash = hash_text(HASH_START, units_exact(list->least_bytes_per_s).text);

    for (size_t i = 0; i < list->count; i++)
        if (list->pools[i] || list->bytes_per_s[i] != list->least_bytes_per_s)
            hash = hash_text(
                hash_text(hash_text(hash, list->targets[i].name), list->pool_names[list->pools[i]]),
                units_exact(list->bytes_per_s[i]).text);
    return hash;
}

int ost_list_read(struct ost_list *list, struct kb *kb, const struct settings *settings,
                  const char *filesystem, struct error *err)
{
    struct ost_inventory inventory;
    int status;

    *list = (struct ost_list){0};
    if (kb_targets(kb, filesystem, &list->targets, &list->count, err) < 0)
        return -1;
    list->bytes_per_s = calloc(list->count + 1, sizeof *list->bytes_per_s);
    list->pools = calloc(list->count + 1, sizeof *list->pools);
    list->pool_names = calloc(list->count + 1, sizeof *list->pool_names);
    if (!list->bytes_per_s || !list->pools || !list->pool_names)
        return error_no_memory(err);
    if ((status = ost_inventory_read(&inventory, kb, err)) == 0)
        look_up_all(list, &inventory, settings);
    ost_inventory_release(&inventory);
    if (list->count == 0)
        list->mean_bytes_per_s = list->least_bytes_per_s =
            settings_ost_capacity(settings, filesystem);
    list->hash = hash_of(list);
    return status;
}

void ost_list_release(struct ost_list *list)
{
    free(list->targets);
    free(list->bytes_per_s);
    free(list->pools);
    free(list->pool_names);
    *list = (struct ost_list){0};
}

int ost_list_mean(struct kb *kb, const struct settings *settings, const char *filesystem,
                  double *bytes_per_s, struct error *err)
{
    struct ost_list list;
    int status = ost_list_read(&list, kb, settings, filesystem, err);

    *bytes_per_s = list.mean_bytes_per_s;
    ost_list_release(&list);
    return status;
}
