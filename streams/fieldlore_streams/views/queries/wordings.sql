SELECT wording_id, statement, topic, `when`, `unless`, conditions, parts FROM wordings WHERE wording_id IN {ids:Array(String)}
