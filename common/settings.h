/* The whole configuration as one plain struct, which may be copied. settings_keys.c names its
 * keys, defaults and ranges; etc/iogate.yaml explains them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/appkey.h"
#include "common/error.h"
#include "common/target.h"

#define SETTINGS_MAX_FILESYSTEMS 32
#define SETTINGS_MAX_SOURCES 128
#define SETTINGS_MAX_BANDS 32
#define SETTINGS_MAX_WINDOWS 16
#define SETTINGS_JOBID_PATTERN_SIZE 128
#define SETTINGS_KEY_SIZE 256

#define SETTINGS_MAX_POOLS 16 /* of one file system */
/* An OST's capacity where none is given, measured or learned. */
#define SETTINGS_ASSUMED_CAPACITY_BYTES_PER_S 500e6

struct pool_settings {
    char name[POOL_NAME_SIZE];
    char osts[256];                  /* "0-7,0x10-0x1f"; empty: as Lustre reports them */
    double ost_capacity_bytes_per_s; /* 0: the file system's */
};

struct filesystem_settings {
    char name[FILESYSTEM_NAME_SIZE];
    char mount[256];                    /* on the clients; may be empty */
    double ost_capacity_bytes_per_s;    /* 0: load.ost_capacity */
    double metadata_capacity_ops_per_s; /* these two: see metadata_capacity_of */
    double metadata_storm_ops_per_s;
    struct pool_settings pools[SETTINGS_MAX_POOLS];
    size_t pool_count;
};

enum source_type {
    SOURCE_COMMAND,
    SOURCE_STDIN,
    SOURCE_SPOOL,
    SOURCE_LUSTRE,
    SOURCE_DISKSTATS,
    SOURCE_PROMETHEUS,
    SOURCE_EXPORTER,
};

struct source_settings {
    int type; /* enum source_type */
    char command[1024];
    char path[1024];
    char url[512];
    char selector[256];
    char ca_file[256];
    char token_file[256];
    bool job_stats;
    char devices[256];
    char filesystem[FILESYSTEM_NAME_SIZE];
    double interval_s;
    double timeout_s;
};

struct history_settings {
    char timezone[64]; /* of input times that name none; empty: this host's */
    double max_gap_s;
    double flush_interval_s;
    char jobid_pattern[SETTINGS_JOBID_PATTERN_SIZE];
};

struct load_settings {
    double ost_capacity_bytes_per_s; /* 0: not given; see settings_ost_capacity */
    double window_s;
    int windows;
    int bands;
    double stale_after_s;
    double nearly_full;
    double slow_factor;
    double storm_factor;
    int sstat_per_minute;
};

struct miner_settings {
    int min_runs;
    double min_support;
    int scope_periods;
    int darshan_runs;
    double max_age_s;
};

/* Which sources of a job's demand are used. */
struct basis_settings {
    bool pinned, running, mined, history, similar, declared;
};

struct forecast_settings {
    struct basis_settings bases;
    double heavy_bytes_per_s; /* 0: see match_heavy_bytes_per_s */
    double heavy_ops_per_s;
    double max_age_s;
    double sacct_interval_s;               /* 0: iogated does not run sacct */
    char filesystem[FILESYSTEM_NAME_SIZE]; /* of I/O that sacct counted; empty: the largest */
};

enum policy_rule {
    POLICY_AID,
    POLICY_DEFAULT,
};

struct aid_settings {
    double impact_factor;
    double weights[SETTINGS_MAX_BANDS];
    size_t weight_count; /* 0: the default curve */
};

#define SETTINGS_MAX_NAMES 64
#define SETTINGS_NAME_SIZE 64

/* Names of Slurm's: partitions, accounts and the like. */
struct name_list {
    char names[SETTINGS_MAX_NAMES][SETTINGS_NAME_SIZE];
    size_t count;
};

struct exempt_settings {
    struct name_list qos, partitions, accounts, reservations, users;
    bool interactive;
    bool deadlines;
};

struct enforce_settings {
    struct name_list partitions, accounts, users; /* all empty: everywhere */
};

/* The most of a file system that the jobs of one user, or of one account, may be charged. */
struct share_cap {
    char user[SETTINGS_NAME_SIZE];         /* "*": each user */
    char account[SETTINGS_NAME_SIZE];      /* "*": each account */
    char filesystem[FILESYSTEM_NAME_SIZE]; /* empty: each one */
    double share;
};

struct policy_settings {
    int rule; /* enum policy_rule */
    double max_delay_s;
    int max_delayed_jobs;
    double release_spacing_s;
    double wide_share;
    bool stagger;
    double load_limit;
    double tolerated_slowdown;
    double idle_cost;           /* NAN: worked out from the queue */
    double slow_start_s;        /* 0: off */
    double client_buffer_bytes; /* on each node */
    struct exempt_settings exempt;
    struct enforce_settings enforce;
    struct share_cap caps[SETTINGS_MAX_NAMES];
    size_t cap_count;
    struct aid_settings aid;
};

struct throttle_settings {
    char command[1024]; /* empty: `iogate throttle` only prints */
    char oss[256];      /* host lists, as Slurm writes them */
    char mds[256];
    int min_requests;
    int cpu_partitions;
    double interval_s;
};

struct settings {
    struct filesystem_settings filesystems[SETTINGS_MAX_FILESYSTEMS];
    size_t filesystem_count;
    struct source_settings sources[SETTINGS_MAX_SOURCES];
    size_t source_count;
    struct history_settings history;
    struct load_settings load;
    struct appkey_rules names;
    struct miner_settings miner;
    struct forecast_settings forecast;
    struct policy_settings policy;
    struct throttle_settings throttle;
};

/* The defaults, on the heap because the struct is large. Release with free(). */
struct settings *settings_create(void);

/* Keys are dotted paths; a list's items count from 0: "filesystems.0.name". */
enum settings_shape {
    SETTINGS_UNKNOWN,
    SETTINGS_VALUE,
    SETTINGS_SECTION,
    SETTINGS_LIST,
};

/* What `key` holds. For an unknown key `err` names the keys that may stand there. */
enum settings_shape settings_shape(const char *key, struct error *err);

/* Parses and range-checks one value. A list grows by one when its next index is set. */
int settings_set(struct settings *settings, const char *key, const char *value, struct error *err);

/* Checks the values against each other. On failure `key` is the one to correct. */
int settings_check(const struct settings *settings, char key[SETTINGS_KEY_SIZE], struct error *err);

/* Visits every value below `section` ("" for all), as text that settings_set reads back exactly. */
typedef void settings_visit_fn(void *arg, const char *key, const char *value);
void settings_each(const struct settings *settings, const char *section, settings_visit_fn *visit,
                   void *arg);

/* Whether a key is iogated's alone. Those may hold secrets, and stay out of the control file. */
bool settings_is_daemon_key(const char *key);

/* Continues a hash of common/hash.h with every value below `section`. */
uint64_t settings_hash(uint64_t hash, const struct settings *settings, const char *section);

/* NULL if the file system has no entry. */
const struct filesystem_settings *settings_filesystem(const struct settings *settings,
                                                      const char *name);

/* The first configured pool that lists `target`, such as "scratch-OST001f"; or NULL. */
const struct pool_settings *settings_ost_pool(const struct settings *settings, const char *target);

/* A URL is shown in logs and copied into the control file, so one with a password is refused. */
int settings_check_url(const char *url, struct error *err);

int settings_check_pool(const struct pool_settings *pool, struct error *err);

/* One OST's capacity as given for its pool (a name, or ""), else for its file system, else for all.
 * Where none is given the first is 0, and the others are the assumed capacity. */
double settings_given_capacity(const struct settings *settings, const char *filesystem,
                               const char *pool);
double settings_pool_capacity(const struct settings *settings, const char *filesystem,
                              const char *pool);
double settings_ost_capacity(const struct settings *settings, const char *filesystem);
