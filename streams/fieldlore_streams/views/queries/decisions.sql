-- The last word of a reviewer on each candidate as it was extracted, unless its record is for advice only.
SELECT r.id AS id, v.field AS field, c.case_id AS case_id, c.record_id AS record_id, w.topic AS topic,
    w.statement AS statement, toBool(r.verdict = 'approve') AS approved
FROM (
    SELECT * FROM reviews WHERE verdict IN ('approve', 'reject', 'reopen') AND id NOT IN (SELECT cause FROM refusals)
    ORDER BY recorded_at DESC LIMIT 1 BY asset_id
) AS r
JOIN (SELECT asset_id, version, field, wording_id FROM asset_versions FINAL WHERE kind != 'skill') AS v
    ON v.asset_id = r.asset_id AND v.version = r.version
JOIN (SELECT candidate_id, case_id, record_id FROM candidates FINAL) AS c ON c.candidate_id = v.wording_id
JOIN (SELECT wording_id, topic, statement FROM wordings FINAL) AS w ON w.wording_id = v.wording_id
WHERE r.verdict != 'reopen'
    AND c.record_id NOT IN (
        SELECT record_id FROM publications
        WHERE consent = 'advice' OR source IN (SELECT source FROM sources FINAL WHERE consent = 'advice')
    )
    AND c.record_id NOT IN withdrawn
ORDER BY r.recorded_at, r.id
