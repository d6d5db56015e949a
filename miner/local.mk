libminer_a_SOURCES = \
	miner/aid/aid.c \
	miner/aid/bursts.c miner/aid/bursts.h \
	miner/aid/footprint.c miner/aid/footprint.h \
	miner/aid/samples.c miner/aid/samples.h \
	miner/aid/scope.c miner/aid/scope.h \
	miner/aid/totals.c miner/aid/totals.h \
	miner/aid/train.c miner/aid/train.h \
	miner/attribution/attribution.c \
	miner/attribution/burst_merge.c miner/attribution/burst_merge.h \
	miner/attribution/candidate.h \
	miner/attribution/conflicts.c miner/attribution/conflicts.h \
	miner/attribution/events.c miner/attribution/events.h \
	miner/attribution/evidence.c \
	miner/attribution/fit.c \
	miner/attribution/footprints.c miner/attribution/footprints.h \
	miner/attribution/grouping.c \
	miner/attribution/layers.c miner/attribution/layers.h \
	miner/attribution/mean_demand.c miner/attribution/mean_demand.h \
	miner/attribution/measure.c \
	miner/attribution/period.c \
	miner/attribution/pulses.c miner/attribution/pulses.h \
	miner/attribution/report.h \
	miner/attribution/shape.c miner/attribution/shape.h \
	miner/attribution/shape_counts.c \
	miner/attribution/significance.c \
	miner/attribution/slice.c miner/attribution/slice.h \
	miner/attribution/slice_cache.c miner/attribution/slice_cache.h \
	miner/attribution/startup.c \
	miner/attribution/trains.c \
	miner/attribution/workers.c miner/attribution/workers.h \
	miner/darshan.c miner/darshan.h \
	miner/demand/estimate.c miner/demand/estimate.h \
	miner/demand/rate_series.c miner/demand/rate_series.h \
	miner/demand/regression.c miner/demand/regression.h \
	miner/demand/stepwise.c miner/demand/stepwise.h \
	miner/detections.c miner/detections.h \
	miner/jobstats/bursts.c miner/jobstats/bursts.h \
	miner/jobstats/cache.c miner/jobstats/cache.h \
	miner/jobstats/chosen_jobs.c miner/jobstats/chosen_jobs.h \
	miner/jobstats/job_traffic.c miner/jobstats/job_traffic.h \
	miner/jobstats/jobstats.c miner/jobstats/jobstats.h \
	miner/jobstats/measurement.h \
	miner/math/clique.c miner/math/clique.h \
	miner/math/density.c miner/math/density.h \
	miner/math/dtw.c miner/math/dtw.h \
	miner/math/lof.c miner/math/lof.h \
	miner/math/median.c miner/math/median.h \
	miner/math/optics.c miner/math/optics.h \
	miner/math/wavelet.c miner/math/wavelet.h \
	miner/metadata/md_stats.c \
	miner/metadata/mdt_jobstats.c \
	miner/metadata/metadata.c miner/metadata/metadata.h \
	miner/metadata/rates.h \
	miner/method.h \
	miner/miner.c miner/miner.h \
	miner/pruned_apps.c miner/pruned_apps.h \
	miner/publish.c miner/publish.h \
	miner/result.c miner/result.h \
	miner/result_file.c miner/result_file.h \
	miner/runs.c miner/runs.h \
	miner/shards.c miner/shards.h \
	miner/signature/baselines.c \
	miner/signature/check.c miner/signature/check.h \
	miner/signature/common_bursts.c \
	miner/signature/gaps.c \
	miner/signature/layout.c miner/signature/layout.h \
	miner/signature/ost_bursts.c \
	miner/signature/prepare.c \
	miner/signature/sample.c miner/signature/sample.h \
	miner/signature/sequence.c miner/signature/sequence.h \
	miner/signature/signature.c miner/signature/signature.h \
	miner/signature/types.h \
	miner/signature/waves.c miner/signature/waves.h \
	miner/status.c miner/status.h
