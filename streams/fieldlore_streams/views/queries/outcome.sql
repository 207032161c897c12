SELECT pass_rate FROM graded WHERE interaction_id = {id:String} AND id = interaction_id
