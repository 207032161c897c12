-- Questions that were abstained on, the most asked first.
SELECT argMin(interactions.question, id) AS question, ifNull(any(interactions.field), '') AS field, count() AS times,
    groupUniqArray(ifNull(agent, '')) AS agents, max(recorded_at) AS last_asked, groupArray(100)(id) AS interaction_ids
FROM interactions FINAL
WHERE decision = 'abstain' AND interactions.question != '' AND channel = 'ask' AND empty(facts) AND {field:String} IN ('', ifNull(interactions.field, ''))
GROUP BY lowerUTF8(trimBoth(interactions.question, ' ?？.')), interactions.field
ORDER BY times DESC, last_asked DESC LIMIT {limit:UInt32}
