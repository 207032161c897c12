SELECT count() AS count FROM comparisons FINAL WHERE NOT done
