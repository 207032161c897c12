-- Oldest first, each with its first reply. An empty value filters nothing.
WITH {id:String} AS wanted, {field:String} AS in_field, {agent:String} AS of_agent
SELECT e.id AS id, e.field AS field, e.agent AS agent, e.question AS question, e.draft AS draft, e.reason AS reason,
    e.experts AS experts, e.restricted AS restricted, e.quotes AS quotes, e.rests_on AS rests_on, e.recorded_at AS recorded_at,
    if(r.id = '', 'open', 'replied') AS status, r.id AS reply_id, r.expert AS expert, r.pass_rate AS pass_rate,
    r.answer AS answer, r.record_id AS record_id, if(r.id = '', NULL, r.recorded_at) AS replied_at
FROM (SELECT * FROM escalations FINAL WHERE wanted IN ('', id) AND in_field IN ('', field) AND of_agent IN ('', agent)) AS e
LEFT JOIN (
    SELECT * FROM replies
    JOIN (SELECT id, offset FROM envelopes WHERE topic = 'escalations' AND type = 'ExpertReplied') AS logged USING id
    WHERE wanted IN ('', escalation_id) ORDER BY offset LIMIT 1 BY escalation_id
) AS r ON r.escalation_id = e.id
WHERE {status:String} IN ('', status)
ORDER BY recorded_at, id
