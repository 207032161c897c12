SELECT * FROM reviews FINAL WHERE id IN {ids:Array(String)}
