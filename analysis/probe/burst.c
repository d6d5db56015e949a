/* One timed burst of real writes or reads. */
#include "analysis/probe/burst.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "common/clock.h"

#define REQUEST_BYTES ((size_t)1 << 20)

struct worker {
    pthread_t thread;
    pthread_rwlock_t *start; /* held for writing until all are ready */
    const struct probe_sample *sample;
    off_t offset;
    char *buffer;
    double end_s;
    int fd;
    int failure; /* an errno */
};

static int transfer(const struct worker *worker)
{
    for (uint64_t done = 0; done < worker->sample->bytes;) {
        uint64_t left = worker->sample->bytes - done;
        size_t size = left < REQUEST_BYTES ? left : REQUEST_BYTES;
        off_t at = worker->offset + (off_t)done;
        ssize_t moved = worker->sample->read ? pread(worker->fd, worker->buffer, size, at)
                                             : pwrite(worker->fd, worker->buffer, size, at);

        if (moved == 0 || (moved < 0 && errno != EINTR))
            return moved == 0 ? EIO : errno;
        done += moved > 0 ? moved : 0;
    }
    return worker->sample->read || fsync(worker->fd) == 0 ? 0 : errno;
}

static void *work(void *arg)
{
    struct worker *worker = arg;

    pthread_rwlock_rdlock(worker->start);
    pthread_rwlock_unlock(worker->start);
    worker->failure = transfer(worker);
    worker->end_s = clock_steady_s();
    return NULL;
}

/* Random bytes, because storage that compresses would make zeros look fast. Returns an errno. */
static int start_worker(struct worker *worker)
{
    bool read = worker->sample->read;

    if (!(worker->buffer = calloc(1, REQUEST_BYTES)))
        return ENOMEM;
    if (read)
        posix_fadvise(worker->fd, 0, 0, POSIX_FADV_DONTNEED);
    else if (getrandom(worker->buffer, REQUEST_BYTES, 0) < 0)
        return errno;
    return pthread_create(&worker->thread, NULL, work, worker);
}

int burst_run(struct probe_sample *sample, const int *files, struct error *err)
{
    struct worker workers[BURST_MAX_CONCURRENCY] = {0};
    pthread_rwlock_t start = PTHREAD_RWLOCK_INITIALIZER;
    double start_s, end_s = 0;
    size_t started = 0;
    int failure = 0;

    pthread_rwlock_wrlock(&start);
    while (failure == 0 && started < sample->concurrency) {
        workers[started] =
            (struct worker){.start = &start,
                            .sample = sample,
                            .fd = files[sample->shared ? 0 : started],
                            .offset = sample->shared ? (off_t)(started * sample->bytes) : 0};
        if ((failure = start_worker(&workers[started])) == 0)
            started++;
    }
    sample->time_s = clock_now_s();
    start_s = clock_steady_s();
    pthread_rwlock_unlock(&start);
    for (size_t i = 0; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
        failure = failure ? failure : workers[i].failure;
        end_s = end_s > workers[i].end_s ? end_s : workers[i].end_s;
    }
    for (size_t i = 0; i < BURST_MAX_CONCURRENCY; i++)
        free(workers[i].buffer);
    sample->seconds = end_s - start_s;
    errno = failure;
    return failure ? error_errno(err, "cannot %s", sample->read ? "read" : "write") : 0;
}
