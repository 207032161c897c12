SELECT * FROM judgments FINAL WHERE asset_id = {asset_id:String} OR other = {asset_id:String} ORDER BY recorded_at
