/* These are not among the settings' own rules, which a control file of an earlier release must
 * still pass. */
#include "readers/config_usable.h"

#include <curl/curl.h>
#include <errno.h>
#include <regex.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>

#include "common/array.h"
#include "common/diag.h"
#include "common/target.h"
#include "common/units.h"

/* PromQL's label matchers, in any of its three kinds of quotes. */
#define QUOTED "(\"([^\"\\]|\\\\.)*\"|'([^'\\]|\\\\.)*'|`[^`]*`)"
#define MATCHER " *([A-Za-z_][A-Za-z0-9_]*|" QUOTED ") *(=|!=|=~|!~) *" QUOTED " *"

static bool is_selector(const char *text)
{
    regex_t pattern;
    bool matches;

    if (regcomp(&pattern, "^" MATCHER "(," MATCHER ")*,? *$", REG_EXTENDED | REG_NOSUB) != 0)
        return true;
    matches = regexec(&pattern, text, 0, NULL, 0) == 0;
    regfree(&pattern);
    return matches;
}

static bool is_url(const char *text)
{
    CURLU *url = curl_url();
    bool parses = !url || curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK;

    curl_url_cleanup(url);
    return parses;
}

/* iogated may have other rights and another working folder, so only some failures are certain. */
static int check_path(const char *path, bool is_folder, struct error *err)
{
    struct stat file;

    if (!*path)
        return 0;
    if (stat(path, &file) == 0)
        return S_ISDIR(file.st_mode) == is_folder
                   ? 0
                   : error_set(err, "%s is %sa folder", path, is_folder ? "not " : "");
    if (*path == '/' && errno != EACCES)
        return error_errno(err, "%s", path);
    if (*path != '/')
        diag_warning("%s is not here, and iogated looks from its own working folder: give the "
                     "whole path",
                     path);
    return 0;
}

static int check_source(const struct source_settings *source, const struct settings *settings,
                        struct error *err)
{
    bool reads_folder = source->type == SOURCE_SPOOL || source->type == SOURCE_LUSTRE;
    char disk[sizeof source->filesystem + sizeof "/sda"];
    struct target_name target;

    snprintf(disk, sizeof disk, "%s/sda", source->filesystem);
    if (*source->filesystem && !target_parse(&target, disk))
        return error_set(err, "'%s' is not a file system's name", source->filesystem);
    if (source->type != SOURCE_STDIN && source->type != SOURCE_SPOOL &&
        source->type != SOURCE_PROMETHEUS && source->interval_s >= settings->history.max_gap_s)
        return error_set(err, "the interval must be shorter than history.max_gap, or every "
                              "interval is a gap");
    if (*source->url && !is_url(source->url))
        return error_set(err, "the url is malformed");
    if (*source->selector && !is_selector(source->selector))
        return error_set(err, "the selector must be labels without braces, such as cluster=\"a\"");
    if ((reads_folder || source->type == SOURCE_DISKSTATS) &&
        check_path(source->path, reads_folder, err) < 0)
        return -1;
    return check_path(source->ca_file, false, err) < 0 ? -1
                                                       : check_path(source->token_file, false, err);
}

int config_check_usable(const struct settings *settings, char key[SETTINGS_KEY_SIZE],
                        struct error *err)
{
    for (size_t i = 0; i < settings->source_count; i++) {
        snprintf(key, SETTINGS_KEY_SIZE, "sources.%zu", i);
        if (check_source(&settings->sources[i], settings, err) < 0)
            return -1;
    }
    return 0;
}

/* Slurm counts limits and ages in minutes, but intervals and time-outs in seconds. */
bool config_may_mean_minutes(const char *key, const char *text)
{
    static const char *const keys[] = {"policy.max_delay", "policy.slow_start", "miner.max_age",
                                       "forecast.max_age", "history.max_gap",   "load.window",
                                       "load.stale_after"};
    double number;

    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++)
        if (strcasecmp(key, keys[i]) == 0)
            return units_parse_real(text, &number) && number > 0;
    return false;
}
