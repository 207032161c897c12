-- The answers, checks and runs that used these assets, oldest first.
WITH {ids:Array(String)} AS ids
SELECT * FROM (
    SELECT id, toString(channel) AS channel, ifNull(agent, '') AS agent, question, decision, recorded_at,
        cited.asset_id AS asset_id, cited.version AS version, arrayPushBack(citations.field, scored_in) AS fields
    FROM interactions FINAL ARRAY JOIN citations AS cited WHERE cited.asset_id IN ids
    UNION ALL
    SELECT run_id, 'run', any(agent), '', 'run', min(recorded_at), cited.asset_id, min(cited.version), groupUniqArray(cited.field)
    FROM run_moves ARRAY JOIN citations AS cited WHERE cited.asset_id IN ids GROUP BY run_id, cited.asset_id
)
ORDER BY recorded_at, id
