SELECT record_id, arraySort(groupUniqArray(practitioner)) AS practitioners FROM (
    SELECT record_id, practitioner FROM candidates UNION ALL SELECT record_id, practitioner FROM remarks
) WHERE record_id IN {ids:Array(String)} GROUP BY record_id
