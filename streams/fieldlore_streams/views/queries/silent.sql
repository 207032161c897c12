-- Agents whose last score is older than a time, and who have not been reported silent since.
SELECT agent, field, confidence, count, scored_at FROM standings FINAL
WHERE count > 0 AND scored_at < {before:DateTime64(6, 'UTC')}
    AND (agent, field, count) NOT IN (SELECT agent, field, count FROM alerts WHERE type = 'silent')
LIMIT 10000
