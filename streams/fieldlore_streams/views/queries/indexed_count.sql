SELECT count() AS count FROM (
    SELECT argMax(status, version) AS status, argMax(wording_id, version) AS wording FROM asset_versions GROUP BY asset_id
) WHERE status IN ('candidate', 'active', 'disputed') AND wording IN (SELECT wording_id FROM wordings WHERE vector != '')
