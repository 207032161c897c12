SELECT asset_id, source_offset AS due_at FROM comparisons FINAL WHERE NOT done ORDER BY source_offset, asset_id LIMIT {limit:UInt32}
