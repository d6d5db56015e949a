libreaders_a_SOURCES = \
	readers/config.c readers/config.h \
	readers/config_usable.c readers/config_usable.h \
	readers/darshan/binary.c \
	readers/darshan/layout.c readers/darshan/layout.h \
	readers/darshan/text.c \
	readers/deliver.c \
	readers/detect.c readers/detect.h \
	readers/format.h \
	readers/increments.c readers/increments.h \
	readers/io/decode.c readers/io/decode.h \
	readers/io/http.c readers/io/http.h \
	readers/io/lines.c readers/io/lines.h \
	readers/io/names.c readers/io/names.h \
	readers/io/number.c readers/io/number.h \
	readers/io/stream.c readers/io/stream.h \
	readers/io/table.c readers/io/table.h \
	readers/io/timestamp.c readers/io/timestamp.h \
	readers/io/zone.c readers/io/zone.h \
	readers/lustre/files.c \
	readers/lustre/job_entry.c readers/lustre/job_entry.h \
	readers/lustre/lctl.c \
	readers/lustre/lctl_block.c readers/lustre/lctl_block.h \
	readers/lustre/lfs_df.c readers/lustre/lfs_df.h \
	readers/lustre/lmt.c \
	readers/lustre/sample_time.c readers/lustre/sample_time.h \
	readers/lustre/stats.c readers/lustre/stats.h \
	readers/metrics/counters.c readers/metrics/counters.h \
	readers/metrics/diskstats.c \
	readers/metrics/exposition.c \
	readers/metrics/influx.c \
	readers/metrics/matrix.c readers/metrics/matrix.h \
	readers/metrics/probe_csv.c \
	readers/metrics/prometheus.c readers/metrics/prometheus.h \
	readers/metrics/scrape.c readers/metrics/scrape.h \
	readers/metrics/series.c readers/metrics/series.h \
	readers/metrics/traffic_csv.c \
	readers/non_data.c readers/non_data.h \
	readers/options.h \
	readers/reader.c readers/reader.h \
	readers/seekable.c readers/seekable.h \
	readers/slurm/host_names.c readers/slurm/host_names.h \
	readers/slurm/jobcomp.c \
	readers/slurm/plugin_file.c readers/slurm/plugin_file.h \
	readers/slurm/sacct.c \
	readers/slurm/sacct_fixed.c readers/slurm/sacct_fixed.h \
	readers/slurm/sacct_job.c readers/slurm/sacct_job.h \
	readers/slurm/sacct_json.c \
	readers/slurm/sacct_row.c readers/slurm/sacct_row.h \
	readers/slurm/sacct_run.c readers/slurm/sacct_run.h \
	readers/slurm/slurm_conf.c readers/slurm/slurm_conf.h \
	readers/slurm/squeue.c readers/slurm/squeue.h \
	readers/slurm/sstat.c readers/slurm/sstat.h \
	readers/slurm/swf.c \
	readers/slurm/tres.c readers/slurm/tres.h
