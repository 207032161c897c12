SELECT wording_id, hex(vector) AS vector, hex(plain_vector) AS plain_vector FROM wordings WHERE wording_id IN {ids:Array(String)}
