SELECT wording_id, statement, topic, `when`, `unless`, conditions, parts, readers FROM wordings WHERE wording_id IN {ids:Array(String)}
