SELECT ifNull(agent, '') AS agent, scored_in AS field, decision, count() AS answers FROM interactions FINAL GROUP BY ALL ORDER BY ALL
