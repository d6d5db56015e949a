libloadtable_a_SOURCES =
