-- Scored answers whose assets have not been told. An answer counts once, by its own agent's first score. With no ids, all.
WITH {ids:Array(String)} AS ids
SELECT scored.interaction_id AS interaction_id, scored.pass_rate AS pass_rate, answers.citations AS citations
FROM (
    SELECT interaction_id, agent, argMin(graded.pass_rate, (recorded_at, id)) AS pass_rate, min(recorded_at) AS at FROM graded
    WHERE (empty(ids) OR interaction_id IN ids)
        AND interaction_id NOT IN (SELECT interaction_id FROM asset_results WHERE empty(ids) OR interaction_id IN ids)
    GROUP BY interaction_id, agent
) AS scored
JOIN (SELECT id, agent, citations FROM interactions FINAL WHERE (empty(ids) OR id IN ids) AND notEmpty(citations)) AS answers
    ON answers.id = scored.interaction_id
WHERE answers.agent IS NULL OR answers.agent = scored.agent
ORDER BY scored.at, interaction_id LIMIT 1 BY interaction_id
