-- Every extraction by a language model, also those that were later replaced or failed part of the way.
SELECT extractor, uniqExact(record_id) AS records, sum(chunks) AS chunks, sum(calls) AS calls,
    sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens
FROM passages FINAL WHERE passages.calls > 0 GROUP BY extractor ORDER BY extractor
