-- Publications with how each ended, oldest first. With no record ids, all of them.
WITH {ids:Array(String)} AS wanted
SELECT p.record_id AS record_id, p.path AS path,
    multiIf(
        p.record_id IN withdrawn, 'withdrawn',
        f.fate = '' OR (f.fate = 'done' AND p.id IN (SELECT publication FROM comparisons FINAL WHERE NOT done)), 'queued',
        f.fate
    ) AS status, p.rests_on AS rests_on,
    if(status = 'failed', x.reason, '') AS reason, p.field AS field, p.practitioner AS practitioner,
    f.version AS version, f.replaces AS replaces,
    if(f.fate = 'done' AND n.source_offset > f.source_offset, n.successor, NULL) AS replaced_by, if(status = 'withdrawn', 0, f.assets) AS assets,
    p.id AS publication, p.source AS source, p.blob AS blob, p.size AS size,
    p.reading AS reading, p.consent AS consent, p.visible_to AS visible_to, t.characters AS characters,
    t.extractor AS extractor, t.refused AS refused, t.chunks AS chunks, t.calls AS calls, p.again AS again,
    t.input_tokens AS input_tokens, t.output_tokens AS output_tokens, p.happened_at AS happened_at,
    p.recorded_at AS recorded_at
FROM (SELECT * FROM publications FINAL WHERE empty(wanted) OR record_id IN wanted) AS p
LEFT JOIN (SELECT * FROM fates FINAL WHERE empty(wanted) OR record_id IN wanted) AS f ON f.publication = p.id
LEFT JOIN (SELECT * FROM failures FINAL WHERE empty(wanted) OR record_id IN wanted) AS x ON x.publication = p.id
LEFT JOIN (
    SELECT publication, max(`end`) AS characters, any(extractor) AS extractor, sum(length(refused)) AS refused,
        sum(chunks) AS chunks, sum(calls) AS calls, sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens
    FROM passages FINAL WHERE empty(wanted) OR record_id IN wanted GROUP BY publication
) AS t ON t.publication = p.id
LEFT JOIN (
    SELECT assumeNotNull(replaces) AS replaced, argMax(record_id, fates.source_offset) AS successor,
        max(fates.source_offset) AS source_offset
    FROM fates WHERE replaces IS NOT NULL GROUP BY replaced
) AS n ON n.replaced = p.record_id
ORDER BY recorded_at, publication
