SELECT uniqExact(partition) AS count FROM envelopes WHERE topic = 'scores' AND id = {id:String}
