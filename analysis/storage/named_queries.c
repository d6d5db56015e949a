/* IOMiner's analyses. */
#include "analysis/storage/named_queries.h"

#define TOP_PROGRAMS(bytes)                                                          \
    "SELECT program, count(*) AS logs, sum(" bytes ") AS " bytes ",\n"               \
    "  1.0 * sum(" bytes ") / (SELECT sum(" bytes ") FROM darshan_files) AS share\n" \
    "FROM darshan_jobs GROUP BY program ORDER BY 3 DESC LIMIT 10"

#define BY_TENTHS(share, column)                                                  \
    "SELECT bin(" share ", .1, .2, .3, .4, .5, .6, .7, .8, .9) / 10.0 AS " column \
    ", count(*) AS logs\n"                                                        \
    "FROM darshan_jobs WHERE " share " NOT NULL GROUP BY 1 ORDER BY 1"

const struct named_query named_queries[] = {
    {"top-readers", "Which programs read most?", TOP_PROGRAMS("read_bytes")},
    {"top-writers", "Which programs write most?", TOP_PROGRAMS("write_bytes")},
    {"sequential", "How sequential is the I/O?", BY_TENTHS("sequential", "sequential_from")},
    {"read-share", "Do jobs read or write?",
     BY_TENTHS("1.0 * read_bytes / (read_bytes + write_bytes)", "read_share_from")},
    {"sizes", "How much does a job move?",
     "SELECT column1 AS percent, percentile(read_bytes, column1) AS read_bytes,\n"
     "  percentile(write_bytes, column1) AS write_bytes\n"
     "FROM (VALUES (10), (25), (50), (75), (90), (99), (100)), darshan_jobs GROUP BY 1 ORDER BY 1"},
    {"file-sharing", "How do processes share files?",
     "SELECT CASE WHEN files = processes THEN 'N-N' WHEN files = 1 THEN 'N-1'\n"
     "  WHEN files < processes THEN 'N-M, M < N' ELSE 'N-M, M > N' END AS pattern, count(*) AS "
     "logs\n"
     "FROM darshan_jobs WHERE files > 0 GROUP BY 1 ORDER BY 1"},
    {"middleware", "Who uses MPI-IO, by the number of processes?",
     "SELECT CASE bin(processes, 2, 1025, 8193) WHEN 0 THEN '1' WHEN 1 THEN '2 to 1024'\n"
     "  WHEN 2 THEN '1025 to 8192' ELSE 'over 8192' END AS size, count(*) AS logs,\n"
     "  avg(NOT mpiio) AS posix_only, avg(mpiio) AS mpiio, avg(collective) AS collective\n"
     "FROM darshan_jobs GROUP BY 1 ORDER BY min(processes)"},
    {"striping", "Which layouts do jobs use?",
     "SELECT stripe_count, stripe_bytes, count(DISTINCT log) AS logs, count(*) AS files\n"
     "FROM darshan_files WHERE stripe_count > 0 GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2"},
    {"slow-jobs", "Which large jobs got under 1 GB/s, and what were their five factors?",
     "SELECT job, program, processes, bytes_per_s, small, nonconsecutive, collective, ost_count,\n"
     "  processes_per_ost\n"
     "FROM darshan_jobs WHERE processes > 1000 AND read_bytes + write_bytes >= 1e7 * processes\n"
     "  AND bytes_per_s < 1e9 ORDER BY bytes_per_s"},
    {"coverage", "How much of the node time has a Darshan log?",
     "SELECT count(*) AS jobs, total(logged) AS logged_jobs,\n"
     "  total(logged * node_s) / total(node_s) AS logged_node_share\n"
     "FROM (SELECT nodes * (end - start) AS node_s,\n"
     "  (id, start) IN (SELECT job, job_start FROM darshan_runs) AS logged FROM jobs)"},
    {0},
};
