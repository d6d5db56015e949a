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

struct io_thread {
    pthread_t thread;
    pthread_rwlock_t *start; /* held for writing until all are ready */
    const struct probe_sample *sample;
    off_t offset;
    char *buffer;
    double end_s;
    int fd;
    int failure; /* an errno */
};

static int transfer(const struct io_thread *io)
{
    for (uint64_t done = 0; done < io->sample->bytes;) {
        uint64_t left = io->sample->bytes - done;
        size_t size = left < REQUEST_BYTES ? left : REQUEST_BYTES;
        off_t at = io->offset + (off_t)done;
        ssize_t moved = io->sample->read ? pread(io->fd, io->buffer, size, at)
                                         : pwrite(io->fd, io->buffer, size, at);

        if (moved == 0 || (moved < 0 && errno != EINTR))
            return moved == 0 ? EIO : errno;
        done += moved > 0 ? moved : 0;
    }
    return io->sample->read || fsync(io->fd) == 0 ? 0 : errno;
}

static void *work(void *arg)
{
    struct io_thread *io = arg;

    pthread_rwlock_rdlock(io->start);
    pthread_rwlock_unlock(io->start);
    io->failure = transfer(io);
    io->end_s = clock_steady_s();
    return NULL;
}

/* Random bytes, because storage that compresses would make zeros poll_tasks fast. Returns an errno.
 */
static int start_thread(struct io_thread *io)
{
    bool read = io->sample->read;

    if (!(io->buffer = calloc(1, REQUEST_BYTES)))
        return ENOMEM;
    if (read)
        posix_fadvise(io->fd, 0, 0, POSIX_FADV_DONTNEED);
    else if (getrandom(io->buffer, REQUEST_BYTES, 0) < 0)
        return errno;
    return pthread_create(&io->thread, NULL, work, io);
}

int burst_run(struct probe_sample *sample, const int *files, struct error *err)
{
    struct io_thread threads[BURST_MAX_CONCURRENCY] = {0};
    pthread_rwlock_t start = PTHREAD_RWLOCK_INITIALIZER;
    double start_s, end_s = 0;
    size_t started = 0;
    int failure = 0;

    pthread_rwlock_wrlock(&start);
    while (failure == 0 && started < sample->concurrency) {
        threads[started] =
            (struct io_thread){.start = &start,
                               .sample = sample,
                               .fd = files[sample->shared ? 0 : started],
                               .offset = sample->shared ? (off_t)(started * sample->bytes) : 0};
        if ((failure = start_thread(&threads[started])) == 0)
            started++;
    }
    sample->time_s = clock_now_s();
    start_s = clock_steady_s();
    pthread_rwlock_unlock(&start);
    for (size_t i = 0; i < started; i++) {
        pthread_join(threads[i].thread, NULL);
        failure = failure ? failure : threads[i].failure;
        end_s = end_s > threads[i].end_s ? end_s : threads[i].end_s;
    }
    for (size_t i = 0; i < BURST_MAX_CONCURRENCY; i++)
        free(threads[i].buffer);
    sample->seconds = end_s - start_s;
    errno = failure;
    return failure ? error_errno(err, "cannot %s", sample->read ? "read" : "write") : 0;
}
