-- The records that are a person's, or in which they speak.
SELECT record_id FROM publications WHERE practitioner = {name:String}
UNION DISTINCT SELECT record_id FROM candidates WHERE practitioner = {name:String}
UNION DISTINCT SELECT record_id FROM remarks WHERE practitioner = {name:String}
