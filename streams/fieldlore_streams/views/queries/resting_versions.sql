-- Every version that a record supported or gave its words to.
SELECT asset_id, groupUniqArray(version) AS versions FROM asset_versions
WHERE worded_from = {record_id:String} OR has(supports.record_id, {record_id:String}) GROUP BY asset_id
