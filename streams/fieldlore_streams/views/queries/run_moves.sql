-- Of two moves for one turn, the first in the log holds.
WITH own AS (SELECT * FROM run_moves WHERE run_id = {run_id:String})
SELECT id, event, erased FROM own
JOIN (SELECT id, offset FROM envelopes WHERE topic = 'runs' AND id IN (SELECT id FROM own)) AS logged USING id
ORDER BY turn, offset LIMIT 1 BY turn
