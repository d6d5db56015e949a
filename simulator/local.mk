libsimulator_a_SOURCES =
