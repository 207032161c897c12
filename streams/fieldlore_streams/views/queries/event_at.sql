WITH partition = {partition:UInt32} AND offset = {offset:Int64} AS is_there
SELECT id, toString(type) AS type, toString(actor) AS actor, recorded_at FROM envelopes WHERE topic = {topic:String} AND is_there
UNION ALL
SELECT id, 'ScoreGiven', toString(actor), recorded_at FROM scores WHERE {topic:String} = 'scores' AND is_there
