SELECT field, status, count() AS assets FROM (SELECT * FROM asset_versions ORDER BY version DESC LIMIT 1 BY asset_id)
GROUP BY field, status ORDER BY field, status
