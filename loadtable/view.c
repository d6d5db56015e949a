/* The order and the ageing of a view. */
#include "loadtable/view.h"

#include <string.h>

int load_ost_compare(const struct load_ost *a, const struct load_ost *b)
{
    int order = strcmp(a->filesystem, b->filesystem);

    return order ? order : strcmp(a->name, b->name);
}

void load_view_age(struct load_view *view, double elapsed_s)
{
    view->age_s += elapsed_s;
    view->stale = view->stale || view->age_s > view->stale_after_s;
    for (size_t i = 0; i < view->count; i++) {
        struct load_ost *ost = &view->osts[i];

        ost->age_s += elapsed_s;
        ost->known = ost->known && !view->stale && ost->age_s <= view->stale_after_s;
        if (view->stale)
            ost->condition = (struct load_condition){0};
    }
}
