/* SQL functions for distributions and for sets of OSTs (Wang et al. 2018, II-A and II-B). */
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

#include "common/array.h"
#include "common/bitmap.h"
#include "knowledgebase/db/views.h"

struct distribution {
    double *values;
    size_t count, capacity;
    double percent;
};

static bool is_number(sqlite3_value *value)
{
    int type = sqlite3_value_numeric_type(value);

    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static void percentile_step(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    struct distribution *sample = sqlite3_aggregate_context(context, sizeof *sample);
    double percent = sqlite3_value_double(argv[argc - 1]);

    if (sqlite3_value_type(argv[0]) == SQLITE_NULL)
        return;
    if (!is_number(argv[0]) || !is_number(argv[1]) || percent < 0 || percent > 100) {
        sqlite3_result_error(context, "percentile takes a number, and a percentage from 0 to 100",
                             -1);
    } else if (!sample || ARRAY_RESERVE(sample->values, sample->capacity, sample->count + 1) < 0) {
        sqlite3_result_error_nomem(context);
    } else {
        sample->values[sample->count++] = sqlite3_value_double(argv[0]);
        sample->percent = percent;
    }
}

static void percentile_final(sqlite3_context *context)
{
    struct distribution *sample = sqlite3_aggregate_context(context, 0);

    if (!sample || sample->count == 0)
        return;
    gsl_sort(sample->values, 1, sample->count);
    sqlite3_result_double(context, gsl_stats_quantile_from_sorted_data(
                                       sample->values, 1, sample->count, sample->percent / 100));
    free(sample->values);
}

/* bin(X, EDGE...): how many of the edges X has reached. */
static void bin(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    int reached = 0;

    if (argc < 2) {
        sqlite3_result_error(context, "bin takes a number and at least one edge", -1);
        return;
    }
    for (int i = 1; i < argc; i++)
        reached += sqlite3_value_double(argv[0]) >= sqlite3_value_double(argv[i]);
    if (is_number(argv[0]))
        sqlite3_result_int(context, reached);
}

struct bitmap views_bitmap(sqlite3_value *value)
{
    unsigned char *bits = (unsigned char *)sqlite3_value_blob(value);

    return (struct bitmap){bits, bits ? (size_t)sqlite3_value_bytes(value) : 0};
}

static void give_bitmap(sqlite3_context *context, struct bitmap owned)
{
    if (owned.bits)
        sqlite3_result_blob64(context, owned.bits, owned.size, free);
}

static void count(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    (void)argc;
    sqlite3_result_int64(context, (int64_t)bitmap_count(views_bitmap(argv[0])));
}

static void has(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    (void)argc;
    sqlite3_result_int(context, is_number(argv[1]) && bitmap_has(views_bitmap(argv[0]),
                                                                 sqlite3_value_int64(argv[1])));
}

char *views_bitmap_text(struct bitmap set)
{
    sqlite3_str *text = sqlite3_str_new(NULL);

    for (size_t i = 0; i < 8 * set.size; i++)
        if (bitmap_has(set, i))
            sqlite3_str_appendf(text, "%s%lld", sqlite3_str_length(text) ? "," : "", (long long)i);
    return sqlite3_str_finish(text);
}

static void list(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    (void)argc;
    sqlite3_result_text(context, views_bitmap_text(views_bitmap(argv[0])), -1, sqlite3_free);
}

static void both(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    struct bitmap set = {0}, other = views_bitmap(argv[1]);

    (void)argc;
    if (bitmap_merge(&set, views_bitmap(argv[0])) < 0)
        sqlite3_result_error_nomem(context);
    for (size_t i = 0; i < set.size; i++)
        set.bits[i] &= i < other.size ? other.bits[i] : 0;
    give_bitmap(context, set);
}

static void either(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    struct bitmap set = {0};

    (void)argc;
    if (bitmap_merge(&set, views_bitmap(argv[0])) == 0 &&
        bitmap_merge(&set, views_bitmap(argv[1])) == 0) {
        give_bitmap(context, set);
    } else {
        free(set.bits);
        sqlite3_result_error_nomem(context);
    }
}

static void union_step(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    struct bitmap *set = sqlite3_aggregate_context(context, sizeof *set);

    (void)argc;
    if (!set || bitmap_merge(set, views_bitmap(argv[0])) < 0)
        sqlite3_result_error_nomem(context);
}

static void union_final(sqlite3_context *context)
{
    struct bitmap *set = sqlite3_aggregate_context(context, 0);

    if (set)
        give_bitmap(context, *set);
}

int views_install_functions(struct kb *kb, struct error *err)
{
    static const struct {
        const char *name;
        int arguments;
        void (*call)(sqlite3_context *, int, sqlite3_value **); /* an aggregate's step */
        void (*final)(sqlite3_context *);
    } functions[] = {
        {"percentile", 2, percentile_step, percentile_final},
        {"bin", -1, bin, NULL},
        {"bitmap_count", 1, count, NULL},
        {"bitmap_has", 2, has, NULL},
        {"bitmap_list", 1, list, NULL},
        {"bitmap_and", 2, both, NULL},
        {"bitmap_or", 2, either, NULL},
        {"bitmap_union", 1, union_step, union_final},
    };

    for (size_t i = 0; i < ARRAY_LENGTH(functions); i++) {
        bool aggregate = functions[i].final != NULL;

        if (sqlite3_create_function(
                kb->db, functions[i].name, functions[i].arguments,
                SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, aggregate ? NULL : functions[i].call,
                aggregate ? functions[i].call : NULL, functions[i].final) != SQLITE_OK)
            return db_fail(kb, err);
    }
    return 0;
}
