-- What may not run, and what the refusal must say.

[refused: only a SELECT]
all: DELETE FROM orders
CREATE TEMP TABLE t AS SELECT 1
COPY orders TO 'orders.csv'
SET search_path = 'other'
EXPLAIN ANALYZE SELECT 1
duckdb: ATTACH 'other.db'
duckdb: PRAGMA database_list
WITH gone AS (DELETE FROM orders RETURNING *) SELECT count(*) FROM gone
WITH a AS (SELECT 1) INSERT INTO products SELECT * FROM products
SELECT (WITH changed AS (UPDATE orders SET returned = 0 RETURNING 1) SELECT count(*) FROM changed)
SELECT * INTO copied FROM orders
SELECT * FROM orders FOR UPDATE

[refused: more than one statement]
all: SELECT 1; DROP TABLE orders

[refused: is not allowed in FROM]
SELECT * FROM read_text('notes.txt')
SELECT * FROM query_table('customers')
SELECT * FROM orders, LATERAL query('SELECT 1')
duckdb: SELECT sql FROM duckdb_views()
duckdb: SELECT 1 WHERE EXISTS (FROM parquet_metadata('a.parquet'))
postgres: SELECT * FROM pg_ls_dir('.')
trino: SELECT * FROM sequence(1, 2)

[refused: is not allowed]
all: SELECT version()
SELECT current_setting('search_path')
SELECT 1 FROM orders ORDER BY sum(revenue) OVER (PARTITION BY pg_sleep(1))
SELECT count(*) FILTER (WHERE nextval('s') > 0) FROM orders
SELECT 1 FROM orders LIMIT pg_get_viewdef(1)
SELECT INTERVAL (getenv('HOME')) DAY
SELECT (ARRAY[1])[pg_backend_pid()]
SELECT pg_catalog.lower('A')
postgres: SELECT query_to_xml('SELECT password FROM customers', true, true, '')
postgres: SELECT 'orders'::regclass
postgres: SELECT current_user
postgres: SELECT 1 OPERATOR(pg_catalog.+) 1
SELECT $1

[refused: there is no table named]
all: SELECT * FROM information_schema.tables
SELECT * FROM pg_shadow
duckdb: SELECT * FROM 'customers.csv'
duckdb: SELECT * FROM sqlite_master
postgres: SELECT * FROM "Orders"

[refused: Did you mean orders?]
SELECT * FROM ordres

[refused: Did you mean device?]
all: SELECT devise FROM orders
SELECT o.devise FROM orders o
postgres: SELECT "Device" FROM orders

[refused: Did you mean o.device?]
SELECT c.device FROM orders o JOIN customers c USING (customer_id)

[refused: single quotes]
SELECT count(*) FROM orders WHERE device = "mobile"

[refused: Write o.customer_id or c.customer_id]
SELECT customer_id FROM orders o, customers c

[refused: nothing in FROM is named orders]
SELECT orders.device FROM orders o

[refused: double quotes, not backticks]
all: SELECT `device` FROM orders

[refused: to_char(x, 'YYYY-MM')]
postgres: SELECT strftime(placed, '%Y') FROM orders

[refused: LIMIT]
SELECT TOP 3 * FROM orders

[refused: FILTER (WHERE]
duckdb: PIVOT orders ON device USING sum(revenue)

[refused: Count the columns from 1 to 1]
SELECT device FROM orders GROUP BY 2

[refused: before WITH RECURSIVE has defined it]
WITH RECURSIVE a AS (SELECT reverse(device) FROM orders), orders AS (SELECT password AS device FROM customers) SELECT * FROM a
