SELECT table, name, type, toBool(is_in_sorting_key) AS is_key FROM system.columns
WHERE database = currentDatabase() AND default_kind = '' ORDER BY table, position
