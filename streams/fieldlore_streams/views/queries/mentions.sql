SELECT term_id, arraySort((spelling, n) -> (-n, spelling), groupArray(term), groupArray(spelt.n)) AS spellings, sum(spelt.n) AS mentions,
    arraySort(arrayFilter(each -> each != '', groupUniqArrayArray(spelt.units))) AS units
FROM (
    SELECT anchor.term_id AS term_id, anchor.term AS term, count() AS n, groupUniqArray(anchor.unit) AS units
    FROM remarks FINAL ARRAY JOIN anchors AS anchor
    WHERE field = {field:String} AND publication IN current_publications
    GROUP BY term_id, term
) AS spelt
GROUP BY term_id
