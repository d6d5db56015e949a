libexchange_a_SOURCES =
