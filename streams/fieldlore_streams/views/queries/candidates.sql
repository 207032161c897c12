SELECT * FROM candidates FINAL WHERE candidate_id IN {ids:Array(String)}
