SELECT * FROM interactions FINAL WHERE id = {id:String}
