libexchange_a_SOURCES = \
	exchange/calibration.c exchange/calibration.h \
	exchange/control.c exchange/control.h \
	exchange/decision.c exchange/decision.h \
	exchange/delayed.c exchange/delayed.h \
	exchange/explain.c exchange/explain.h \
	exchange/files.c exchange/files.h \
	exchange/journal.c exchange/journal.h \
	exchange/pattern.c exchange/pattern.h \
	exchange/record.c exchange/record.h \
	exchange/rules.c exchange/rules.h \
	exchange/sealed.c exchange/sealed.h \
	exchange/snapshot.c exchange/snapshot.h \
	exchange/stamp.c exchange/stamp.h \
	exchange/tag.c exchange/tag.h

UNIT_TESTS += tests/unit/exchange
tests_unit_exchange_SOURCES = tests/unit/exchange.c
UNIT_TESTS += tests/unit/tags
tests_unit_tags_SOURCES = tests/unit/tags.c
