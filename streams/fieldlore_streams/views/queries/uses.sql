SELECT citation.asset_id AS asset_id, count() AS uses FROM interactions FINAL ARRAY JOIN citations AS citation GROUP BY asset_id
