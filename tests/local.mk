# Tests of the scripts in contrib/ and of the whole, which belong to no one folder.
SCRIPT_TESTS += tests/cli/interface.t tests/cli/released.t tests/cli/setup.t tests/cli/tally.t
if HAVE_SLURM
SCRIPT_TESTS += tests/slurm/demo.t tests/slurm/main-job.t
endif
