-- How many questions came near each asset, whether or not it could be used.
SELECT arrayJoin(arrayConcat(reached, citations.asset_id)) AS asset_id, count() AS questions FROM interactions FINAL GROUP BY asset_id
