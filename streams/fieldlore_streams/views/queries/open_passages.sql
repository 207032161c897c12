-- The text of the current records that every agent may see.
SELECT p.record_id AS record_id, r.field AS field, p.text AS text
FROM (SELECT record_id, publication, start, text FROM passages FINAL WHERE publication IN current_publications) AS p
JOIN (SELECT id, field FROM publications FINAL WHERE empty(visible_to)) AS r ON r.id = p.publication
WHERE r.field IN {fields:Array(String)} ORDER BY record_id, p.start
