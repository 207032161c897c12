SELECT wording_id, statement, topic, `when`, `unless` FROM wordings WHERE wording_id IN {ids:Array(String)}
