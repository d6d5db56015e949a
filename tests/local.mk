# Tests of the scripts in contrib/ and of the whole, which belong to no one folder.
SCRIPT_TESTS += tests/cli/setup.t tests/cli/tally.t
