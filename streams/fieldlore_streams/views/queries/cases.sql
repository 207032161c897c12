-- An empty value filters nothing. `done` is the first thing that the case reports as done or tried.
WITH {field:String} AS in_field, {practitioner:String} AS whose, {record_id:String} AS in_record
SELECT case_id, record_id, field, practitioner, argMin(title, start) AS title, argMin(`where`, start) AS `where`,
    arrayDistinct(arrayMap(each -> splitByChar('/', each)[1], groupUniqArrayArray(elements))) AS given,
    groupUniqArrayArray(layers) AS layers,
    argMinIf(quote, start, hasAny(elements, ['action/completed', 'action/attempted'])) AS done
FROM remarks
WHERE publication IN current_publications AND in_field IN ('', field) AND whose IN ('', practitioner)
    AND in_record IN ('', record_id)
GROUP BY case_id, record_id, field, practitioner
ORDER BY record_id, min(start)
