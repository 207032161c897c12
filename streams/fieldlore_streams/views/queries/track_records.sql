SELECT asset_id, count() AS scored, avg(pass_rate) AS pass_rate FROM asset_results FINAL GROUP BY asset_id
