SELECT * FROM asset_versions FINAL WHERE asset_id IN {ids:Array(String)} ORDER BY asset_id, version
