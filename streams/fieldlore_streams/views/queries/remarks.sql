SELECT * FROM remarks FINAL WHERE case_id = {case_id:String} AND publication IN current_publications ORDER BY start
