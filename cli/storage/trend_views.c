/* The listings of `iogate trends`. */
#include "cli/storage/trend_views.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"

/* An event this near to a crossover is shown beside it. */
#define EVENT_REACH_S (3 * 86400)

static void list_events_near(struct listing *listing, const struct trend_study *study,
                             double time_s)
{
    char text[4 * EVENT_TEXT_SIZE] = "";

    for (size_t i = 0; i < study->event_count; i++)
        if (fabs(study->events[i].time_s - time_s) <= EVENT_REACH_S)
            text_append(text, sizeof text, "%s%s", *text ? "; " : "", study->events[i].text);
    listing_text(listing, *text ? text : NULL);
}

static void list_fraction(struct listing *listing, struct stretch of, double value)
{
    listing_real(listing, of.items->unscaled ? NAN : value);
}

static void list_bounds(struct listing *listing, struct stretch region)
{
    listing_text(listing, region.items->group);
    listing_time(listing, region.items->time_s);
    listing_time(listing, region.items[region.count].time_s);
}

static void list_regions(struct listing *listing, const struct trend_study *study,
                         const struct trend *trend)
{
    for (size_t k = 0; k + 1 < trend->crossover_count; k++) {
        struct stretch region = trend_region(trend, k);

        list_bounds(listing, region);
        listing_count(listing, region.count);
        listing_text(listing, trend_is_above(trend, trend->crossovers[k]) ? "above" : "below");
        list_fraction(listing, region, stretch_mean(region));
        list_events_near(listing, study, region.items->time_s);
    }
}

static void list_crossovers(struct listing *listing, const struct trend_study *study,
                            const struct trend *trend)
{
    for (size_t k = 0; k < trend->crossover_count; k++) {
        const struct observation *item = &trend->all.items[trend->crossovers[k]];

        listing_text(listing, item->group);
        listing_time(listing, item->time_s);
        listing_text(listing, trend_is_above(trend, trend->crossovers[k]) ? "up" : "down");
        list_events_near(listing, study, item->time_s);
    }
}

static void list_averages(struct listing *listing, const struct trend_study *study,
                          const struct trend *trend)
{
    (void)study;
    for (size_t i = 0; i < trend->all.count; i++) {
        listing_text(listing, trend->all.items[i].group);
        listing_time(listing, trend->all.items[i].time_s);
        list_fraction(listing, trend->all, trend->all.items[i].value);
        listing_real(listing, trend->short_means[i]);
        listing_real(listing, trend->long_means[i]);
    }
}

/* Each region, and then the whole group, which has no bounds. */
static void list_correlations(struct listing *listing, const struct trend_study *study,
                              const struct trend *trend)
{
    for (size_t k = 0; k == 0 || k < trend->crossover_count; k++) {
        bool whole = k + 1 >= trend->crossover_count;
        struct stretch stretch = whole ? trend->all : trend_region(trend, k);

        for (size_t a = 0; a < study->set.attribute_count; a++) {
            struct correlation found = stretch_correlate(stretch, a);

            if (isnan(found.r))
                continue;
            listing_text(listing, stretch.items->group);
            listing_time(listing, whole ? NAN : stretch.items->time_s);
            listing_time(listing, whole ? NAN : stretch.items[stretch.count].time_s);
            listing_text(listing, study->set.attribute_names[a]);
            listing_count(listing, found.count);
            listing_real(listing, found.r);
            listing_real(listing, found.p);
        }
    }
}

/* Only regions in which some attribute could be blamed with significance. */
static void list_transients(struct listing *listing, const struct trend_study *study,
                            const struct trend *trend)
{
    for (size_t k = 0; k + 1 < trend->crossover_count; k++) {
        struct stretch region = trend_region(trend, k);
        char causes[2048] = "";
        double p, least_p = 1;

        for (size_t a = 0; a < study->set.attribute_count; a++) {
            const char *name = study->set.attribute_names[a];

            if (stretch_blames(region, a, name, &p))
                text_append(causes, sizeof causes, "%s%s", *causes ? "," : "", name);
            least_p = fmin(least_p, p);
        }
        if (least_p >= TREND_MAX_TRANSIENT_P)
            continue;
        list_bounds(listing, region);
        listing_time(listing, stretch_least(region)->time_s);
        list_fraction(listing, region, stretch_least(region)->value);
        listing_text(listing, *causes ? causes : NULL);
    }
}

/* The one-tailed binomial test, at the regions' mean chance (Lockwood and others 2018, V-C). */
static void list_causes(struct listing *listing, const struct trend_study *study)
{
    for (size_t a = 0; a < study->set.attribute_count; a++) {
        const char *name = study->set.attribute_names[a];
        unsigned tested = 0, blamed = 0;
        double expected = 0, p;

        for (size_t group = 0; group < study->count; group++) {
            for (size_t k = 0; k + 1 < study->trends[group].crossover_count; k++) {
                blamed += stretch_blames(trend_region(&study->trends[group], k), a, name, &p);
                tested += p < TREND_MAX_TRANSIENT_P;
                expected += p < TREND_MAX_TRANSIENT_P ? p : 0;
            }
        }
        listing_text(listing, name);
        listing_count(listing, tested);
        listing_count(listing, blamed);
        listing_real(listing, expected);
        listing_real(listing,
                     blamed > 0 ? gsl_cdf_binomial_Q(blamed - 1, expected / tested, tested) : 1);
    }
}

static void list_events(struct listing *listing, const struct trend_study *study)
{
    for (size_t i = 0; i < study->event_count; i++) {
        listing_time(listing, study->events[i].time_s);
        listing_text(listing, study->events[i].text);
    }
}

static const struct trend_view views[] = {
    {"regions",
     {"group", "start", "end", "observations", "side", "fraction_of_peak", "event"},
     .list_group = list_regions},
    {"crossovers", {"group", "time", "direction", "event"}, .list_group = list_crossovers},
    {"averages",
     {"group", "time", "fraction_of_peak", "short", "long"},
     .list_group = list_averages},
    {"correlations",
     {"group", "start", "end", "attribute", "observations", "r", "p"},
     true,
     .list_group = list_correlations},
    {"transients",
     {"group", "+start", "+end", "time", "fraction_of_peak", "causes"},
     true,
     .list_group = list_transients},
    {"causes", {"attribute", "regions", "blamed", "expected", "p"}, true, .list_all = list_causes},
    {"events", {"time", "event"}, .list_all = list_events},
};

const struct trend_view *trend_view_find(const char *name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(views); i++)
        if (strcmp(views[i].name, name) == 0)
            return &views[i];
    return NULL;
}
