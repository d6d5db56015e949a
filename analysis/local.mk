# Each subject adds a paragraph of its own.
libanalysis_a_SOURCES =

# Slowdowns, calibration and advice
libanalysis_a_SOURCES += \
	analysis/advice.c analysis/advice.h \
	analysis/calibrate.c analysis/calibrate.h \
	analysis/capacity.c analysis/capacity.h \
	analysis/hindsight.c analysis/hindsight.h \
	analysis/history.c analysis/history.h \
	analysis/pace.c analysis/pace.h \
	analysis/slowdown.c analysis/slowdown.h
iogate_SOURCES += \
	cli/cmd_advise.c \
	cli/cmd_calibrate.c \
	cli/range.c cli/range.h
UNIT_TESTS += tests/unit/calibrate tests/unit/pace
tests_unit_calibrate_SOURCES = tests/unit/calibrate.c
tests_unit_pace_SOURCES = tests/unit/pace.c
if HAVE_SLURM
SCRIPT_TESTS += tests/slurm/advise.t
endif
