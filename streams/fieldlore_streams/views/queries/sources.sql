SELECT * FROM sources FINAL WHERE source IN {ids:Array(String)}
