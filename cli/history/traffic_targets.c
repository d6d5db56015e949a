/* iogate traffic --service, --metadata, --space and --pools. */
#include <math.h>
#include <string.h>

#include "cli/history/traffic_views.h"
#include "knowledgebase/target_stats.h"

static int list_requests(void *listing, const struct service_interval *interval, struct error *err)
{
    (void)err;
    listing_time(listing, (double)interval->start_ms / 1000);
    listing_time(listing, (double)interval->end_ms / 1000);
    listing_text(listing, interval->target);
    listing_count(listing, interval->requests);
    return 0;
}

static int list_timed(void *listing, const struct service_interval *interval, struct error *err)
{
    list_requests(listing, interval, err);
    listing_real(listing, interval->requests
                              ? (double)interval->service_us / 1e6 / (double)interval->requests
                              : NAN);
    return 0;
}

static int list_service(struct kb *kb, const struct kb_traffic_filter *filter,
                        struct listing *listing, struct error *err)
{
    return kb_service_each(kb, filter, list_timed, listing, err);
}

const struct traffic_view view_service = {
    (const char *const[]){"start", "end", "target", "requests", "service_s", NULL},
    list_service,
};

static int list_metadata(struct kb *kb, const struct kb_traffic_filter *filter,
                         struct listing *listing, struct error *err)
{
    return kb_metadata_each(kb, filter, list_requests, listing, err);
}

const struct traffic_view view_metadata = {
    (const char *const[]){"start", "end", "target", "operations", NULL},
    list_metadata,
};

static int list_sample(void *listing, const struct counter_sample *sample, struct error *err)
{
    (void)err;
    listing_time(listing, (double)sample->time_ms / 1000);
    listing_text(listing, sample->target);
    listing_bytes(listing, (double)sample->free_bytes);
    listing_bytes(listing, (double)sample->total_bytes);
    listing_real(listing, 1 - (double)sample->free_bytes / (double)sample->total_bytes);
    return 0;
}

static int list_space(struct kb *kb, const struct kb_traffic_filter *filter,
                      struct listing *listing, struct error *err)
{
    return kb_space_each(kb, filter, list_sample, listing, err);
}

const struct traffic_view view_space = {
    (const char *const[]){"time", "target", "free_bytes", "total_bytes", "fullness", NULL},
    list_space,
};

struct pool_listing {
    const struct kb_traffic_filter *filter;
    struct listing *listing;
};

static int list_member(void *arg, const struct pool_member *member, struct error *err)
{
    const struct pool_listing *pools = arg;
    const struct kb_traffic_filter *only = pools->filter;

    (void)err;
    if ((only->filesystem && strcmp(only->filesystem, member->filesystem) != 0) ||
        (only->target && strcmp(only->target, member->target) != 0))
        return 0;
    listing_text(pools->listing, member->filesystem);
    listing_text(pools->listing, member->pool);
    listing_text(pools->listing, member->target);
    return 0;
}

static int list_pools(struct kb *kb, const struct kb_traffic_filter *filter,
                      struct listing *listing, struct error *err)
{
    return kb_pools_each(kb, list_member, &(struct pool_listing){filter, listing}, err);
}

const struct traffic_view view_pools = {
    (const char *const[]){"filesystem", "pool", "target", NULL},
    list_pools,
};
