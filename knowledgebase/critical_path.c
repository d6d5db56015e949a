/* IOMiner's sweep line. */
#include "knowledgebase/critical_path.h"

#include <math.h>
#include <stdlib.h>

struct span {
    double start_s, end_s;
    size_t file;
};

static int by_start(const void *a, const void *b)
{
    const struct span *left = a, *right = b;

    if (left->start_s != right->start_s)
        return left->start_s < right->start_s ? -1 : 1;
    return (left->file > right->file) - (left->file < right->file);
}

/* Of the spans that have begun, the line always follows the one that reaches furthest. */
static void delete_some(const struct span *spans, size_t count, double *exclusive_s)
{
    double line_s = 0;

    for (size_t next = 0; next < count;) {
        const struct span *furthest = &spans[next];

        line_s = fmax(line_s, furthest->start_s);
        for (; next < count && spans[next].start_s <= line_s; next++)
            if (spans[next].end_s > furthest->end_s)
                furthest = &spans[next];
        exclusive_s[furthest->file] += fmax(0, furthest->end_s - line_s);
        line_s = fmax(line_s, furthest->end_s);
    }
}

double *critical_path_exclusive_s(const struct darshan_log *log)
{
    struct span *spans = calloc(2 * log->file_count + 1, sizeof *spans);
    double *exclusive_s = spans ? calloc(log->file_count + 1, sizeof *exclusive_s) : NULL;

    for (size_t i = 0; exclusive_s && i < log->file_count; i++) {
        const struct darshan_file *file = log->files[i];

        spans[2 * i] = (struct span){file->read.start_s, file->read.end_s, i};
        spans[2 * i + 1] = (struct span){file->write.start_s, file->write.end_s, i};
    }
    if (exclusive_s) {
        qsort(spans, 2 * log->file_count, sizeof *spans, by_start);
        delete_some(spans, 2 * log->file_count, exclusive_s);
    }
    free(spans);
    return exclusive_s;
}
