SELECT * FROM term_versions WHERE field = {field:String} ORDER BY term_id, version DESC LIMIT 1 BY term_id
