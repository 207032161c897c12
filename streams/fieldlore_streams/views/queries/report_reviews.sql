SELECT reviewer, actor AS entered_by, verdict, count() AS decisions FROM reviews FINAL
WHERE id NOT IN (SELECT cause FROM refusals) GROUP BY ALL ORDER BY ALL
