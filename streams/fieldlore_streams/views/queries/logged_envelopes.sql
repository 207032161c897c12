SELECT * FROM envelopes FINAL
WHERE topic = {topic:String} AND partition = {partition:UInt32} AND offset >= {start:Int64} AND offset < {end:Int64} ORDER BY offset
