/* Requests through libcurl, with the answer in an anonymous file. */
#include "buildinfo.h"

#include "readers/io/http.h"

#include <ctype.h>
#include <curl/curl.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/settings.h"
#include "common/text.h"
#include "common/units.h"

#define TOKEN_MAX_BYTES 8192
#define WAIT_MS 1000

struct http {
    struct http_options options;
    CURLM *multi;
    CURL *easy;
    int fd;
    size_t bytes;
    bool too_large;
    char cause[CURL_ERROR_SIZE];
    char token[TOKEN_MAX_BYTES + 2];
};

static size_t keep_body(char *bytes, size_t size, size_t count, void *arg)
{
    struct http *http = arg;
    size_t length = size * count;

    http->too_large = length > http->options.max_bytes - http->bytes;
    if (http->too_large || pwrite(http->fd, bytes, length, (off_t)http->bytes) != (ssize_t)length)
        return 0;
    http->bytes += length;
    return length;
}

static void start_curl(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

static bool configure(struct http *http)
{
    const struct http_options *options = &http->options;
    CURL *easy = http->easy;

    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, http->cause);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, keep_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, http);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)(options->timeout_s * 1000));
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(easy, CURLOPT_USERAGENT, PACKAGE_NAME "/" PACKAGE_VERSION);
    if (options->ca_file && *options->ca_file) {
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL); /* that file alone is trusted */
        if (curl_easy_setopt(easy, CURLOPT_CAINFO, options->ca_file) != CURLE_OK)
            return false;
    }
    return curl_easy_setopt(easy, CURLOPT_PROXY, "") == CURLE_OK;
}

struct http *http_create(const struct http_options *options, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct http *http = calloc(1, sizeof *http);

    pthread_once(&once, start_curl);
    if (http) {
        http->options = *options;
        http->fd = memfd_create("answer", MFD_CLOEXEC);
        if (http->fd >= 0 && (http->multi = curl_multi_init()) && (http->easy = curl_easy_init()) &&
            configure(http))
            return http;
    }
    error_format(err, "cannot set libcurl up: out of memory or file descriptors");
    http_destroy(http);
    return NULL;
}

void http_destroy(struct http *http)
{
    if (!http)
        return;
    curl_easy_cleanup(http->easy);
    curl_multi_cleanup(http->multi);
    if (http->fd >= 0)
        close(http->fd);
    explicit_bzero(http->token, sizeof http->token);
    free(http);
}

static int read_token(struct http *http, struct error *err)
{
    const char *path = http->options.token_file;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, http->token, sizeof http->token - 1);
    bool sound = length <= TOKEN_MAX_BYTES;

    if (length < 0)
        error_format_errno(err, "cannot read the token file %s", path);
    if (fd >= 0)
        close(fd);
    if (length < 0)
        return -1;
    while (length > 0 && isspace((unsigned char)http->token[length - 1]))
        length--;
    http->token[length] = '\0';
    for (ssize_t i = 0; i < length; i++)
        sound &= http->token[i] >= ' ' && http->token[i] <= '~';
    if (length == 0 || !sound)
        return error_set(err, "the token file %s must hold one line of 1 to %d ASCII characters",
                         path, TOKEN_MAX_BYTES);
    return 0;
}

/* A line with a blank names its own scheme, such as Basic. */
static int authorize(struct http *http, struct curl_slist **headers, struct error *err)
{
    char header[sizeof http->token + 32] = "";

    if (!http->options.token_file || !*http->options.token_file)
        return 0;
    if (read_token(http, err) < 0)
        return -1;
    text_append(header, sizeof header, "Authorization: %s%s",
                strchr(http->token, ' ') ? "" : "Bearer ", http->token);
    *headers = curl_slist_append(NULL, header);
    return *headers ? 0 : error_no_memory(err);
}

static CURLcode transfer(struct http *http)
{
    const int *stop_fd = http->options.stop_fd;
    struct curl_waitfd stop = {.fd = stop_fd ? *stop_fd : -1, .events = CURL_WAIT_POLLIN};
    CURLcode code = CURLE_ABORTED_BY_CALLBACK;
    const CURLMsg *message;
    int running, left;

    if (curl_multi_add_handle(http->multi, http->easy) != CURLM_OK)
        return CURLE_OUT_OF_MEMORY;
    while (!stop.revents && curl_multi_perform(http->multi, &running) == CURLM_OK && running &&
           curl_multi_poll(http->multi, &stop, stop_fd ? 1 : 0, WAIT_MS, NULL) == CURLM_OK)
        continue;
    if ((message = curl_multi_info_read(http->multi, &left)))
        code = message->data.result;
    curl_multi_remove_handle(http->multi, http->easy);
    return code;
}

/* Some servers quote the request when they refuse it. */
static bool quotes_token(const struct http *http)
{
    const char *blank = strrchr(http->token, ' '), *secret = blank ? blank + 1 : http->token;
    void *body;
    bool found;

    if (!*secret || http->bytes == 0)
        return false;
    if ((body = mmap(NULL, http->bytes, PROT_READ, MAP_PRIVATE, http->fd, 0)) == MAP_FAILED)
        return true;
    found = memmem(body, http->bytes, secret, strlen(secret)) != NULL;
    munmap(body, http->bytes);
    return found;
}

static int judge(struct http *http, CURLcode code, struct http_answer *answer, struct error *err)
{
    answer->overstrained = http->too_large || code == CURLE_OPERATION_TIMEDOUT;
    if (http->too_large)
        return error_set(err, "the answer is larger than %s",
                         units_bytes((double)http->options.max_bytes).text);
    if (code == CURLE_OPERATION_TIMEDOUT)
        return error_set(err, "no complete answer within the time-out of %s",
                         units_duration(http->options.timeout_s).text);
    if (code != CURLE_OK)
        return error_set(err, "%s%s", *http->cause ? http->cause : curl_easy_strerror(code),
                         code == CURLE_PEER_FAILED_VERIFICATION ? "; check the CA file" : "");
    curl_easy_getinfo(http->easy, CURLINFO_RESPONSE_CODE, &answer->status);
    answer->bytes = answer->status != 200 && quotes_token(http) ? 0 : http->bytes;
    if (answer->status / 100 == 3)
        return error_set(err, "HTTP status %ld: a redirect is never followed; give the final URL",
                         answer->status);
    if (answer->status == 401 || answer->status == 403)
        return error_set(err, "HTTP status %ld: %s", answer->status,
                         *http->token ? "the token was refused" : "it needs a token file");
    return answer->status == 200 ? 0 : error_set(err, "HTTP status %ld", answer->status);
}

int http_get(struct http *http, const char *url, struct http_answer *answer, struct error *err)
{
    struct curl_slist *headers = NULL;
    CURLcode code;

    *answer = (struct http_answer){.fd = http->fd};
    http->bytes = 0;
    http->too_large = false;
    *http->cause = '\0';
    if (ftruncate(http->fd, 0) < 0 || lseek(http->fd, 0, SEEK_SET) < 0)
        return error_errno(err, "cannot make room for the answer");
    if (settings_check_url(url, err) < 0 || authorize(http, &headers, err) < 0)
        return -1;
    curl_easy_setopt(http->easy, CURLOPT_HTTPHEADER, headers);
    if ((code = curl_easy_setopt(http->easy, CURLOPT_URL, url)) == CURLE_OK)
        code = transfer(http);
    curl_easy_setopt(http->easy, CURLOPT_HTTPHEADER, NULL);
    curl_slist_free_all(headers);
    return judge(http, code, answer, err);
}

void http_append_escaped(char *to, size_t size, const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c < 0x80 && (isalnum(*c) || strchr("-._~", *c)))
            text_append(to, size, "%c", *c);
        else
            text_append(to, size, "%%%02X", *c);
    }
}
