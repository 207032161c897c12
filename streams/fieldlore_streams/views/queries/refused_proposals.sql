SELECT record_id, extractor, proposal.operator AS operator, proposal.reason AS reason, proposal.statement AS statement,
    proposal.`where` AS `where`
FROM passages FINAL ARRAY JOIN refused AS proposal
WHERE record_id = {record_id:String} AND publication = {publication:String} ORDER BY start
