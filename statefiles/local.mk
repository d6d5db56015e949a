libstatefiles_a_SOURCES = \
	statefiles/calibration.c statefiles/calibration.h \
	statefiles/checked_file.c statefiles/checked_file.h \
	statefiles/control.c statefiles/control.h \
	statefiles/decision.c statefiles/decision.h \
	statefiles/delayed.c statefiles/delayed.h \
	statefiles/explain.c statefiles/explain.h \
	statefiles/file_changed.c statefiles/file_changed.h \
	statefiles/files.c statefiles/files.h \
	statefiles/io_history.c statefiles/io_history.h \
	statefiles/io_summary.c statefiles/io_summary.h \
	statefiles/journal.c statefiles/journal.h \
	statefiles/pattern.c statefiles/pattern.h \
	statefiles/record.c statefiles/record.h \
	statefiles/rules.c statefiles/rules.h \
	statefiles/snapshot.c statefiles/snapshot.h \
	statefiles/tag.c statefiles/tag.h \
	statefiles/throttles.c statefiles/throttles.h
