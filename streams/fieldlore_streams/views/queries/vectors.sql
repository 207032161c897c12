SELECT wording_id, hex(vector) AS vector FROM wordings WHERE wording_id IN {ids:Array(String)}
