SELECT start, text FROM passages FINAL
WHERE record_id = {record_id:String} AND publication = {publication:String} AND `end` > {start:Int64} AND start < {end:Int64}
ORDER BY start
