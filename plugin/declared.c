/* Completes a user's declaration into a pattern. */
#include "plugin/declared.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

/* Without a rate, a burst is assumed to last this share of the period. */
#define USUAL_IO_SHARE 0.1

static int larger_first(const void *a, const void *b)
{
    const struct declared_filesystem *left = a, *right = b;

    return left->osts != right->osts ? right->osts - left->osts : strcmp(left->name, right->name);
}

void declared_limits_set(struct declared_limits *limits, const struct load_view *view)
{
    struct declared_filesystem *current = NULL;

    limits->count = 0;
    for (size_t i = 0; view && i < view->count; i++) {
        const struct load_ost *ost = &view->osts[i];

        if (!current || strcmp(current->name, ost->filesystem) != 0) {
            if (limits->count == SETTINGS_MAX_FILESYSTEMS)
                break;
            current = &limits->filesystems[limits->count++];
            *current = (struct declared_filesystem){0};
            TEXT_COPY(current->name, ost->filesystem);
        }
        current->osts++;
        current->capacity_bytes_per_s += ost->capacity_bytes_per_s;
    }
    qsort(limits->filesystems, limits->count, sizeof *limits->filesystems, larger_first);
}

static const struct declared_filesystem *find(const struct declared_limits *limits,
                                              const char *name)
{
    for (size_t i = 0; i < limits->count; i++) {
        if (!*name || strcmp(name, limits->filesystems[i].name) == 0)
            return &limits->filesystems[i];
    }
    return NULL;
}

void declared_pattern(struct pattern *pattern, const struct declaration *declaration,
                      uint32_t nodes, const struct declared_limits *limits)
{
    const struct declared_filesystem *filesystem = find(limits, declaration->filesystem);
    double rate = declaration->rate_bytes_per_s;
    double osts = declaration->osts ? declaration->osts : fmax(nodes, 1);

    if (rate == 0)
        rate = declaration->volume_bytes / (USUAL_IO_SHARE * declaration->period_s);
    if (filesystem && filesystem->capacity_bytes_per_s > 0) {
        double each = filesystem->capacity_bytes_per_s / filesystem->osts;

        osts = fmin(declaration->osts ? osts : fmax(osts, ceil(rate / each)), filesystem->osts);
        rate = fmin(rate, osts * each);
    }
    *pattern = (struct pattern){
        .basis = BASIS_DECLARED,
        .period_s = declaration->period_s,
        .burst_bytes = fmin(declaration->volume_bytes, rate * declaration->period_s),
        .burst_bytes_per_s = rate,
        .footprint = (int)fmin(osts, LOAD_MAX_OSTS),
    };
    TEXT_COPY(pattern->filesystem, filesystem ? filesystem->name : declaration->filesystem);
}
