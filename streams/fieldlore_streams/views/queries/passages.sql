SELECT start, text FROM passages FINAL
WHERE record_id = {record_id:String} AND publication = {publication:String} AND start > {after:Int64} ORDER BY start LIMIT 200
