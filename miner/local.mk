libminer_a_SOURCES =
