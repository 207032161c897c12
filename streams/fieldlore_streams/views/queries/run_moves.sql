SELECT id, event, erased FROM run_moves WHERE run_id = {run_id:String} ORDER BY turn, recorded_at, id LIMIT 1 BY turn
