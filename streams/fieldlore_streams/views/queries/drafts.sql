-- What models wrote, each with its first score if it has one. A test that was trained on would measure nothing.
SELECT i.id AS id, i.scored_in AS field, arrayStringConcat(arrayPushFront(i.facts, i.question), '\n') AS prompt,
    if(i.draft = '', s.text, i.draft) AS draft, arrayPushBack(i.rests_on, i.id) AS rests_on, toBool(g.id != '') AS is_scored,
    g.pass_rate AS pass_rate, g.contradiction_penalty AS contradiction_penalty, g.baseline_ratio AS baseline_ratio
FROM (SELECT * FROM interactions FINAL WHERE model != '' AND channel != 'evaluation' AND question != '') AS i
LEFT JOIN (SELECT * FROM streamed FINAL) AS s ON s.interaction_id = i.id
LEFT JOIN (SELECT * FROM graded ORDER BY recorded_at, id LIMIT 1 BY interaction_id, agent) AS g
    ON g.interaction_id = i.id AND g.agent = ifNull(i.agent, 'fieldlore')
WHERE draft != '' AND (is_scored OR i.id IN (SELECT cause FROM assertions WHERE event IN (SELECT answer FROM contradictions)))
ORDER BY i.recorded_at DESC LIMIT 50000
