SELECT * FROM reviews FINAL WHERE asset_id IN {ids:Array(String)}
