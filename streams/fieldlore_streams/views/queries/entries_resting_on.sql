-- Reviewers' entries for the terms that only these records mention.
WITH {ids:Array(String)} AS going
SELECT DISTINCT assumeNotNull(definition) AS id FROM term_versions WHERE definition IS NOT NULL AND (field, term_id) IN (
    SELECT field, anchor.term_id FROM remarks ARRAY JOIN anchors AS anchor
    GROUP BY field, anchor.term_id HAVING min(record_id IN going)
)
