-- Every column that this user may read, table by table. A partition is reached through its parent.
WITH listed AS MATERIALIZED (
  SELECT c.oid, n.nspname, c.relname, c.reltuples, pg_table_is_visible(c.oid) AS visible
  FROM pg_class c
  JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition AND c.relispopulated
    AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_' AND has_schema_privilege(n.oid, 'USAGE')
    AND NOT EXISTS (SELECT FROM pg_depend d WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')
)
SELECT l.oid::bigint, l.nspname, l.relname, l.visible, l.reltuples::bigint, of_table.description,
       a.attnum, a.attname, coalesce(nullif(t.typbasetype, 0), t.oid)::bigint,
       t.typcategory IN ('E', 'S'), of_column.description
FROM listed l
JOIN pg_attribute a ON a.attrelid = l.oid AND a.attnum > 0 AND NOT a.attisdropped
JOIN pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_description of_table
  ON of_table.objoid = l.oid AND of_table.classoid = 'pg_class'::regclass AND of_table.objsubid = 0
LEFT JOIN pg_description of_column
  ON of_column.objoid = l.oid AND of_column.classoid = 'pg_class'::regclass AND of_column.objsubid = a.attnum
WHERE has_column_privilege(l.oid, a.attnum, 'SELECT')
ORDER BY NOT l.visible, l.nspname, l.relname, a.attnum
