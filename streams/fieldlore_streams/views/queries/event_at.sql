SELECT id, type, actor, recorded_at FROM events
WHERE topic = {topic:String} AND partition = {partition:UInt32} AND offset = {offset:Int64}
