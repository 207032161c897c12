SELECT * FROM gap_answers FINAL WHERE {case_id:String} IN ('', case_id) ORDER BY recorded_at
