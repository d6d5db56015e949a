# iogate's configuration. Every key is optional, and the values shown are the defaults.
# After a change run `iogate reload`: it checks the file, and a mistake reaches neither the
# controller nor iogated. The mode is not set here but with `iogate mode`.
#
# Durations: 90s, 5m, 1h30m, 2d. Rates: 500MB/s, 1.5GiB/s.

# Where iogated gets the OSTs' counters. There is no default.
sources:
#  - type: command        # runs it with /bin/sh and reads what it prints
#    command: pdsh -w oss[01-08] lctl get_param 'obdfilter.*.stats'
#    interval: 5s
#    timeout: 30s         # then it is killed, and its OSTs become unknown
#  - type: lustre         # this host's own Lustre files, on a storage server
#  - type: spool          # files that others move into a folder
#    path: /var/spool/iogate
#  - type: stdin
#  - type: prometheus     # a server that scrapes a Lustre exporter
#    url: https://prometheus.example.org:9090
#    selector: cluster="a"   # further label matchers
#    job_stats: false     # also fetch the series of each job
#    ca_file: /etc/iogate/ca.pem
#    token_file: /etc/iogate/token
#  - type: exporter       # one exporter, scraped directly; takes ca_file and token_file too
#    url: http://oss01:32221/metrics
#  - type: diskstats      # this host's block devices, for storage that is not Lustre
#    devices: sd[b-e],nvme?n1   # default: every whole disk
#    filesystem: nfs      # its targets are then nfs/sdb and so on

# File systems need no entry, unless they have pools or figures of their own.
filesystems:
#  - name: flash
#    mount: /lustre/flash    # where Darshan logs find it, if it is not the only one
#    ost_capacity: 6GB/s
#    metadata_capacity: 60000  # operations per second; default: metadata_storm, else the rate at
#                              # which the MDTs' service time rises, else see load.storm_factor
#    metadata_storm: 80000   # the rate at which a storm is reported; default: the capacity
#    pools:                  # an OST counts for the first that lists it
#      - name: nvme
#        osts: 0-7,0x10-0x1f # default: as Lustre reports them
#        ost_capacity: 12GB/s

history:
  # The zone of input times that name none, such as sacct's and LMT's. Empty: this host's.
  timezone: ""
  # Counters further apart than this always leave a gap of unknown traffic.
  max_gap: 15m
  # How often iogated stores what it has collected. A crash loses at most this much.
  flush_interval: 1m
  # Where Slurm's job id stands in the ids of job_stats: your clients' jobid_name, such as
  # "%j:%u:%H". Separate several by blanks. A bare number is always a job.
  jobid_pattern: "%j"

load:
  # What one OST can move, reads and writes together. Set this: every load is a share of it.
  # With 0 it is taken to be 500MB/s, until the history shows more.
  ost_capacity: 0
  # The table remembers `windows` windows of this length.
  window: 5m
  windows: 4
  # It counts the time spent in this many equal bands between idle and the capacity.
  bands: 16
  # Counters older than this are unknown. Without fresh ones every job is admitted.
  stale_after: 3m
  # An OST is nearly full from this share of its space on.
  nearly_full: 0.9
  # An OST is slow if a request takes this many times as long as on its peers.
  slow_factor: 3
  # Until a file system's metadata capacity is given or learned, it is this many times its usual
  # rate of operations, and at least 10,000 a second.
  storm_factor: 5
  # Without job_stats, sstat is asked about this many running jobs a minute at most; 0: none. Slurm
  # answers only root and SlurmUser about other users' jobs.
  sstat_per_minute: 120

# How jobs become applications. A change takes effect at the next `iogate mine`, and
# `iogate apps keys` shows it beforehand. In patterns, * is any text, ? one character and # a
# number. Put them in single quotes.
names:
  # The first rule that matches a job's whole name renames it.
  fold:
#    - match: 'run_#'      # run_0173 becomes run_#
#    - match: '*.try#'
#      as: '*'             # ocean.try2 becomes ocean
#      user: ana           # only for this user's jobs
  # Where no rule matches, turn every number in a name into #.
  fold_numbers: false
  # Names that say nothing of the program. Such a job is judged by its user's jobs of a like size.
  # Slurm's default names, such as wrap, sbatch and interactive, and UUIDs are always among them.
  generic: []
  # [32, 64, 128] makes one application of 32 to 63 nodes and one of 64 to 127.
  node_bands: []

miner:
  # An application is on probation until it has run this often. Until then its jobs are forecast
  # from the ones that have ended.
  min_runs: 5
  # Unless Darshan has measured heavy I/O in this many runs.
  darshan_runs: 1
  # The share of its runs that must show the pattern.
  min_support: 0.6
  # How many periods before and after a run the pattern must be absent.
  scope_periods: 5
  # Runs that ended this long before the end of the history no longer count.
  max_age: 90d

forecast:
  # Where a job's demand may come from, strongest first. With false, the next one is tried.
  bases:
    # iogate apps pin
    pinned: true
    # Running jobs of the same array or submit loop.
    running: true
    # Applications that iogate mine has validated.
    mined: true
    # Ended jobs of the same user, name and node count.
    history: true
    # The user's ended jobs of a like name or size.
    similar: true
    # --io-pattern
    declared: true
  # A forecast is heavy from this mean rate. 0: a fifth of one OST's capacity.
  heavy_rate: 0
  # Or from this many metadata operations a second.
  heavy_metadata: 1000
  # Jobs that ended this long before the newest one are no evidence.
  max_age: 90d
  # How often iogated asks sacct for the jobs that have ended. 0: never.
  sacct_interval: 2m
  # sacct does not say where a job's I/O went. Empty: to the file system with the most OSTs.
  filesystem: ""

policy:
  # default, or aid: the published rule, kept for comparison.
  rule: default
  # The longest that a job, or a campaign of like jobs, stands still. In a campaign whose earlier
  # jobs keep starting, a later one can wait longer in all.
  max_delay: 4h
  # Beyond this many, the longest waiting go. A campaign counts once: an array, or one user's
  # jobs of a like name and size.
  max_delayed_jobs: 50
  # The time between jobs that these two limits release, and between waiting jobs when the gate
  # fails open.
  release_spacing: 30s
  # A job on more than this share of its partition's nodes is wide. It is not delayed once nodes
  # have been kept idle for it.
  wide_share: 0.25
  # A campaign of which nothing is known starts with a few jobs, and doubles while the gate measures
  # them. After this time it may run at full width, unless it has proved heavy. 0 turns that off.
  slow_start: 4m30s
  # The next five belong to the default rule. Jobs of one period start a part of it apart, so that
  # their bursts do not coincide.
  stagger: true
  # A heavy job waits while its OSTs are fuller than this share of their bandwidth. The limit rises
  # as the job waits.
  load_limit: 0.6
  # Below that limit, it waits for contention only if its I/O would take over this many times as long
  tolerated_slowdown: 1.3
  # and would stall more node-hours than the wait idles. This is the share of a waiting job's nodes
  # that backfill is taken to leave idle. Lower: less contention, and longer waits. With auto it
  # is 1 while no other user's job is queued for nodes, falls to 0.05 as those could use them all,
  # and rises again with the number of jobs that wait behind it in its campaign.
  idle_cost: auto
  # The output that one node can hold in its cache while the job computes on. 0: jobs wait for
  # their writes, as checkpoints do.
  client_buffer: 0
  # Jobs that are never delayed. Their demand still counts against the others.
  exempt:
    qos: []
    partitions: []
    accounts: []
    reservations: []
    users: []
    # salloc, and srun outside a batch job: somebody waits at a terminal.
    interactive: true
    # With false, a job with a deadline may wait while it has twice max_delay to spare.
    deadlines: true
  # Roll-out. In enforce mode, only jobs of one of these partitions, accounts or users are delayed,
  # and the others get advice. All empty: all jobs.
  enforce:
    partitions: []
    accounts: []
    users: []
  # The most of a file system's bandwidth, and of its metadata capacity, that the running jobs of a
  # user or an account may take before the next one waits. One job always runs. "*" stands for each
  # one that has no entry of its own. Without `filesystem`, a cap holds on each. For example:
  #   [{user: "*", share: 0.5}, {account: climate, filesystem: scratch, share: 0.25}]
  share_caps: []
  aid:
    # The slowdown of a job's I/O that is acceptable: 1.5 is 50% longer.
    impact_factor: 1.5
    # One weight for each band, from idle to saturated. Empty: evenly from 0 to 1.
    weights: []

# `iogate throttle` prints lctl commands. With a command here, iogated runs them, and ends them.
throttle:
  command: ""             # runs $2 on the server $1, such as: ssh -o BatchMode=yes "$1" "sudo $2"
  oss: ""                 # such as oss[01-08]; list standby servers too
  mds: ""
  min_requests: 2         # a second: no rule goes lower, since the job's nodes wait behind it
  cpu_partitions: 1       # of a server; each lets the full rate through
  interval: 30s           # between checks that the job runs and the servers have their rules
