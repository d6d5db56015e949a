# The configuration keys that this release added, with a value that it took.
filesystems: [{name: flash, metadata_capacity: 60000}]
load: {sstat_per_minute: 120}
forecast:
  bases: {pinned: true, running: true, mined: true, history: true, similar: false, declared: true}
  heavy_rate: 200MB/s
  heavy_metadata: 1000
  max_age: 90d
  sacct_interval: 2m
  filesystem: flash
policy:
  slow_start: 4m30s
  idle_cost: auto
  exempt: {users: [root]}
  enforce: {users: [root]}
  share_caps: [{user: "*", share: 0.5}, {account: climate, filesystem: flash, share: 0.25}]
throttle:
  command: 'ssh "$1" "$2"'
  oss: oss[01-08]
  mds: mds1
  min_requests: 2
  cpu_partitions: 1
  interval: 30s
