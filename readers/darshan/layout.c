/* Since 3.4.5 Darshan lists each component of a progressive or mirrored layout. */
#include "readers/darshan/layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/units.h"

#define MAX_OST_INDEX 0xffff
#define MAX_COMPONENTS 1024
/* An OST with less of the busiest one's bytes does not relieve it. */
#define MIN_SHARE 0.25

struct layout_component {
    double start_bytes;
    double end_bytes; /* 0: the end of the file */
    double stripe_bytes;
    bool stale; /* a mirror that was not written */
    struct bitmap osts;
};

static int add_ost(struct bitmap *osts, const char *text, size_t *held_bytes, struct error *err)
{
    size_t size = osts->size;
    double index;

    if (!units_parse_real(text, &index) || index > MAX_OST_INDEX)
        return error_set(err, "'%.40s' is not an OST's index", text);
    if (index >= 0 && bitmap_add(osts, (size_t)index) < 0) /* -1: not yet allocated */
        return error_no_memory(err);
    *held_bytes += osts->size - size;
    return 0;
}

int layout_add(struct file_layout *layout, const char *name, const char *value, size_t *held_bytes,
               struct error *err)
{
    size_t place = strncmp(name, "COMP", 4) == 0 ? strtoul(name + 4, NULL, 10) : 0;
    struct layout_component *component;
    double number;

    if (place > MAX_COMPONENTS)
        return error_set(err, "a layout may have %d components", MAX_COMPONENTS);
    place -= place > 0;
    for (; layout->count <= place; *held_bytes += sizeof *component) {
        if (!(component = reallocarray(layout->components, layout->count + 1, sizeof *component)))
            return error_no_memory(err);
        layout->components = component;
        component[layout->count++] = (struct layout_component){0};
    }
    component = &layout->components[place];
    if (strstr(name, "OST_ID_"))
        return add_ost(&component->osts, value, held_bytes, err);
    if (strstr(name, "_FLAGS"))
        component->stale = strstr(value, "stale") != NULL;
    if (!units_parse_real(value, &number) || number < 0)
        return 0;
    if (strstr(name, "STRIPE_SIZE") && number < 0x1p63)
        component->stripe_bytes = number;
    else if (strstr(name, "EXT_START"))
        component->start_bytes = number;
    else if (strstr(name, "EXT_END"))
        component->end_bytes = number;
    return 0;
}

static double bytes_per_ost(const struct layout_component *component, double size_bytes)
{
    double end_bytes = component->end_bytes ? fmin(component->end_bytes, size_bytes) : size_bytes;
    size_t osts = bitmap_count(component->osts);

    return osts && !component->stale ? fmax(0, end_bytes - component->start_bytes) / (double)osts
                                     : 0;
}

int layout_apply(const struct file_layout *layout, struct darshan_file *file, struct error *err)
{
    double size_bytes =
        layout->size_bytes ? layout->size_bytes : fmax(file->read.bytes, file->write.bytes);
    double most = 0;

    for (size_t i = 0; i < layout->count; i++)
        most = fmax(most, bytes_per_ost(&layout->components[i], size_bytes));
    for (size_t i = 0; i < layout->count; i++) {
        const struct layout_component *component = &layout->components[i];
        double bytes = bytes_per_ost(component, size_bytes);

        if (component->stale || bytes < MIN_SHARE * most)
            continue;
        if (bytes >= most)
            file->stripe_bytes = component->stripe_bytes;
        if (bitmap_merge(&file->osts, component->osts) < 0)
            return error_no_memory(err);
    }
    return 0;
}

void layout_release(struct file_layout *layout)
{
    for (size_t i = 0; i < layout->count; i++)
        free(layout->components[i].osts.bits);
    free(layout->components);
}
