# Each subject adds a paragraph of its own.
libanalysis_a_SOURCES =

# Slowdowns, calibration and advice
libanalysis_a_SOURCES += \
	analysis/calibrate.c analysis/calibrate.h \
	analysis/pace.c analysis/pace.h \
	analysis/slowdown.c analysis/slowdown.h
iogate_SOURCES += cli/cmd_calibrate.c cli/range.c cli/range.h
