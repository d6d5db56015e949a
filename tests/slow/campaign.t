#!/usr/bin/env bash
# tests/slurm/campaigns.t, with its submit loop at full size.
LOOP_JOBS=5000 exec "$(dirname "$0")/../slurm/campaigns.t" "$@"
