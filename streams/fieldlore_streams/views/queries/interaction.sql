SELECT asked.* REPLACE (if(asked.text = '', streamed.text, asked.text) AS text),
    arrayPushBack(asked.citations.field, asked.scored_in) AS fields
FROM (SELECT * FROM interactions FINAL WHERE id = {id:String}) AS asked
LEFT JOIN (SELECT * FROM streamed FINAL WHERE interaction_id = {id:String}) AS streamed ON streamed.interaction_id = asked.id
