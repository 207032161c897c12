SELECT * FROM term_definitions WHERE field = {field:String}
