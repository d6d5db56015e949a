# Every configuration key of this release, with a value that it took.
filesystems:
  - name: flash
    mount: /lustre/flash
    ost_capacity: 6GB/s
    metadata_storm: 80000
    pools: [{name: nvme, osts: 0-7, ost_capacity: 12GB/s}]
sources:
  - {type: command, command: "true", interval: 5s, timeout: 30s}
  - {type: stdin}
  - {type: spool, path: .}
  - {type: lustre}
  - {type: diskstats, devices: sdb, filesystem: nfs}
  - {type: prometheus, url: "http://127.0.0.1:9090", selector: 'a="b"', job_stats: true}
  - {type: exporter, url: "https://127.0.0.1:32221/metrics", ca_file: ca.pem, token_file: token}
history: {timezone: Europe/Berlin, max_gap: 15m, flush_interval: 1m, jobid_pattern: "%j"}
load:
  ost_capacity: 500MB/s
  window: 5m
  windows: 4
  bands: 2
  stale_after: 3m
  nearly_full: 0.9
  slow_factor: 3
  storm_factor: 5
names:
  fold: [{match: "run*", as: run, user: ann}]
  fold_numbers: true
  generic: [sbatch]
  node_bands: [4, 16]
miner: {min_runs: 5, min_support: 0.6, darshan_runs: 1, scope_periods: 5, max_age: 90d}
policy:
  rule: aid
  max_delay: 4h
  max_delayed_jobs: 50
  release_spacing: 30s
  wide_share: 0.25
  stagger: true
  load_limit: 0.6
  tolerated_slowdown: 1.3
  idle_cost: 0.05
  client_buffer: 1GB
  exempt:
    qos: [high]
    partitions: [debug]
    accounts: [ops]
    reservations: [course]
    interactive: true
    deadlines: true
  enforce: {partitions: [batch], accounts: [physics]}
  aid: {impact_factor: 1.5, weights: [1, 2]}
