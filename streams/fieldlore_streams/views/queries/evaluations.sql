SELECT type, id, recorded_at, body FROM envelopes FINAL
WHERE topic = 'interactions' AND type IN ('EvaluationStarted', 'QuestionEvaluated') ORDER BY offset
