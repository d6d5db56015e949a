#!/usr/bin/env bash
# The submit loop of tests/slurm/campaigns.t at full size.
LOOP_JOBS=5000 exec "$(dirname "$0")/../slurm/campaigns.t" "$@"
