-- What outside producers sent that is no record, unless a retry has since taken it.
SELECT concat('intake-', toString(partition), '-', toString(offset)) AS id, reason, hex(message) AS message, recorded_at
FROM dead_letters FINAL WHERE topic = 'record-intake' AND id NOT IN (SELECT id FROM publications) AND id NOT IN withdrawn
ORDER BY recorded_at, partition, offset
