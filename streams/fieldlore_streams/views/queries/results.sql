SELECT r.interaction_id AS interaction_id, r.version AS version, r.pass_rate AS pass_rate, i.question AS question,
    i.agent AS agent, r.recorded_at AS recorded_at, i.fields AS fields
FROM (SELECT * FROM asset_results FINAL WHERE asset_id = {asset_id:String} ORDER BY recorded_at DESC LIMIT 100) AS r
JOIN (
    SELECT id, question, agent, arrayPushBack(citations.field, scored_in) AS fields FROM interactions FINAL
    WHERE id IN (SELECT interaction_id FROM asset_results WHERE asset_id = {asset_id:String})
) AS i ON i.id = r.interaction_id
ORDER BY recorded_at DESC
