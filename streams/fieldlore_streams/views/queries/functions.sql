-- Harmless by their own name or an alias. Those that reach files, servers, dictionaries or settings are in other categories.
WITH harmless AS (
    SELECT name FROM system.functions WHERE is_aggregate OR categories IN (
        'Arithmetic', 'Arrays', 'Bit', 'Comparison', 'Conditional', 'Dates and Times', 'Encoding', 'Hash', 'JSON',
        'Logical', 'Map', 'Mathematical', 'Null', 'Rounding', 'String', 'String Replacement', 'String Search',
        'String Splitting', 'Tuple', 'Type Conversion', 'Window Functions'
    ) OR name IN ('in', 'notIn', 'arrayJoin', 'toTypeName', 'formatReadableSize', 'formatReadableQuantity', 'bar')
)
SELECT lower(f.name) AS name, toBool(f.name IN harmless OR f.alias_to IN harmless) AS is_harmless FROM system.functions AS f
