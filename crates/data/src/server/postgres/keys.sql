-- Unique keys, and then foreign keys, each with the numbers of its columns.
SELECT indrelid::bigint, array_to_string((indkey::int2[])[0:indnkeyatts - 1], ' '), NULL::bigint AS parent, NULL
FROM pg_index
WHERE indisunique AND indisvalid AND indpred IS NULL
UNION ALL
SELECT conrelid::bigint, array_to_string(conkey, ' '), confrelid::bigint, array_to_string(confkey, ' ')
FROM pg_constraint
WHERE contype = 'f'
ORDER BY parent NULLS FIRST, 1, 2
