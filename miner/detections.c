/* Most detections have no pattern and one line of evidence, and only that much is allocated. */
#include "miner/detections.h"

#include <stdlib.h>
#include <string.h>

#include "common/text.h"

#define HEAD_BYTES offsetof(struct detection, pattern)

struct detections {
    size_t count;
    char *packed[]; /* the head, the pattern if it has one, and the evidence */
};

static size_t fixed_bytes(const struct detection *detection)
{
    return HEAD_BYTES + (detection->has_pattern ? sizeof detection->pattern : 0);
}

struct detections *detections_create(size_t count)
{
    struct detections *detections = calloc(1, sizeof *detections + count * sizeof(char *));

    if (detections)
        detections->count = count;
    return detections;
}

void detections_destroy(struct detections *detections)
{
    for (size_t i = 0; detections && i < detections->count; i++)
        free(detections->packed[i]);
    free(detections);
}

void detections_get(const struct detections *detections, size_t app, struct detection *detection)
{
    const char *packed = detections->packed[app];

    *detection = (struct detection){0};
    if (!packed)
        return;
    memcpy(detection, packed, HEAD_BYTES);
    memcpy(detection, packed, fixed_bytes(detection));
    TEXT_COPY(detection->evidence, packed + fixed_bytes(detection));
}

int detections_put(struct detections *detections, size_t app, const struct detection *detection,
                   struct error *err)
{
    size_t text_bytes = strlen(detection->evidence) + 1;
    char *packed = realloc(detections->packed[app], fixed_bytes(detection) + text_bytes);

    if (!packed)
        return error_no_memory(err);
    memcpy(mempcpy(packed, detection, fixed_bytes(detection)), detection->evidence, text_bytes);
    detections->packed[app] = packed;
    return 0;
}
