-- Newest first, with the words of both sides. A correction holds until its result or its asset no longer does.
WITH found AS (
    SELECT * FROM contradictions FINAL
    WHERE ({agent:String} = '' OR agent = {agent:String}) AND ({field:String} = '' OR field = {field:String})
        AND ({event:String} = '' OR {event:String} IN (answer, against)) AND (verified OR NOT {verified:Bool})
), words AS (
    SELECT * FROM assertions FINAL WHERE event IN (SELECT arrayJoin([answer, against]) FROM found)
), unchanged AS (
    SELECT (asset_id, version) FROM asset_versions WHERE (asset_id, wording_id) IN (
        SELECT asset_id, argMax(wording_id, version) FROM asset_versions
        WHERE asset_id IN (SELECT asset_id FROM words) GROUP BY asset_id HAVING argMax(status, version) = 'active'
    )
)
SELECT c.id AS id, c.agent AS agent, c.field AS field, c.kind AS kind, c.severity AS severity, c.verified AS verified,
    a.subject_id AS subject_id, a.subject AS subject, a.quote AS said,
    if(c.kind = 'mathematical', a.disproof, b.quote) AS against, b.asset_id AS asset_id, c.answer AS answer, a.cause AS answer_id,
    c.recorded_at AS recorded_at, arrayConcat(a.rests_on, b.rests_on) AS rests_on,
    toBool(c.verified AND (c.against, c.against_number) NOT IN (SELECT result, number FROM overturned)
        AND (b.asset_id IS NULL OR (ifNull(b.asset_id, ''), ifNull(b.asset_version, 0)) IN unchanged)) AS holds
FROM found AS c
JOIN words AS a ON a.event = c.answer AND a.number = c.number
JOIN words AS b ON b.event = c.against AND b.number = c.against_number
ORDER BY recorded_at DESC, id LIMIT {limit:UInt32}
