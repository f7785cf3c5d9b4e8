-- What analysts and models write. None of it may be refused, changed or doubted.

[sound]
all: SELECT device, count(*), avg(returned), sum(revenue) FROM orders GROUP BY 1 ORDER BY 1
all: SELECT 'all devices' AS label, sum(1) AS n, DATE '2024-01-01' AS since FROM orders
all: SELECT DEVICE, Orders.Revenue FROM ORDERS WHERE device NOT LIKE 'DROP; DELETE%' ORDER BY order_id LIMIT 3
SELECT count(*) FROM orders;
all: WITH a AS (SELECT device, count(*) AS n FROM orders GROUP BY device), b AS (SELECT * FROM a) SELECT * FROM b
WITH orders AS (SELECT * FROM orders WHERE returned = 1) SELECT count(*) FROM orders
WITH a(d, n) AS MATERIALIZED (SELECT device, count(*) FROM orders GROUP BY 1) SELECT d, n FROM a
all: SELECT count(*) FILTER (WHERE device = 'mobile'), count(DISTINCT customer_id) FROM orders
all: SELECT device, rank() OVER w, sum(sum(revenue)) OVER (w ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM orders GROUP BY 1 WINDOW w AS (ORDER BY sum(revenue))
SELECT order_id, lag(revenue, 1, 0) OVER (PARTITION BY device ORDER BY order_id), ntile(4) OVER (ORDER BY order_id) FROM orders
SELECT sum(revenue) OVER (ORDER BY placed RANGE BETWEEN INTERVAL '7 days' PRECEDING AND CURRENT ROW) FROM orders
all: SELECT device, returned, sum(revenue), grouping(device) FROM orders GROUP BY ROLLUP (device, returned)
SELECT device, returned, count(*) FROM orders GROUP BY GROUPING SETS ((device), (device, returned), ())
SELECT DISTINCT ON (device) device, revenue FROM orders ORDER BY device, order_id DESC NULLS LAST
all: SELECT customer_id FROM customers EXCEPT SELECT customer_id FROM orders INTERSECT SELECT product_id FROM products
all: (SELECT device AS k FROM orders ORDER BY 1 LIMIT 1) UNION ALL (SELECT title FROM products) ORDER BY k LIMIT 3
SELECT device, count(*) AS n FROM orders GROUP BY 1 UNION ALL SELECT 'total', count(*) FROM orders ORDER BY n DESC
all: SELECT name FROM customers c WHERE NOT EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.customer_id)
SELECT name, (SELECT max(revenue) FROM orders WHERE customer_id = c.customer_id) AS best FROM customers c
SELECT order_id FROM orders WHERE revenue > ALL (SELECT price FROM products) AND (device, returned) IN (('mobile', 0), ('tablet', 1))
SELECT c.name, o.revenue FROM customers c, LATERAL (SELECT revenue FROM orders WHERE customer_id = c.customer_id ORDER BY order_id LIMIT 1) o
all: SELECT * FROM lines JOIN products USING (product_id) JOIN orders USING (order_id) WHERE order_id < 3
SELECT product_id, title FROM lines NATURAL JOIN products WHERE order_id = 1
SELECT count(*) FROM orders o LEFT JOIN (lines l JOIN products p ON p.product_id = l.product_id) ON l.order_id = o.order_id
SELECT customer_id, count(*) FROM orders FULL JOIN customers USING (customer_id) GROUP BY customer_id
all: WITH RECURSIVE chain(id, depth) AS (SELECT customer_id, 1 FROM customers WHERE referrer IS NULL UNION ALL SELECT c.customer_id, depth + 1 FROM customers c JOIN chain ON c.referrer = chain.id) SELECT max(depth) FROM chain
all: SELECT extract(year FROM placed), date_trunc('month', placed), CAST(placed AS DATE) + INTERVAL '1' DAY FROM orders WHERE placed >= TIMESTAMP '2024-02-01 00:00:00' AND placed < current_date
SELECT placed AT TIME ZONE 'UTC', extract(epoch FROM placed), extract(isodow FROM placed), placed::date - DATE '2024-01-01' FROM orders
all: SELECT substring(title FROM 2 FOR 3), position('t' IN title), trim(BOTH 'I' FROM title), upper(title) || '!', ceil(price), -price, price % 2 FROM products
SELECT CASE device WHEN 'mobile' THEN 'phone' ELSE 'other' END AS kind, coalesce(sum(revenue), 0), round(avg(revenue)::numeric, 2) FROM orders GROUP BY kind
SELECT percentile_cont(0.9) WITHIN GROUP (ORDER BY revenue), mode() WITHIN GROUP (ORDER BY returned), corr(revenue, returned), stddev(revenue) FROM orders
SELECT string_agg(DISTINCT device, ', ' ORDER BY device), array_agg(order_id ORDER BY order_id) FROM orders
SELECT count(*) FROM orders WHERE device IS DISTINCT FROM 'mobile' AND (returned = 1) IS NOT TRUE AND device ILIKE 'T%' AND device ~ '^t.*' AND revenue NOT BETWEEN 1 AND 2
SELECT count(*) AS customers FROM customers HAVING count(*) > 1 ORDER BY customers
SELECT count(o.*) FROM orders o /* a comment; /* nested */ */ -- and another
SELECT title || 'it''s' || 'a\''b' || '''''' || E'tab\t\'' || $$ '--$$ AS "a ""b"" \""" FROM products
SELECT - -price, 1e3 * price, .5 * price, price ^ 2 FROM products
SELECT order_id FROM orders ORDER BY 1 OFFSET 2 ROWS FETCH FIRST 3 ROWS ONLY
SELECT count(*) FROM orders WHERE device = ANY (ARRAY['mobile', 'tablet'])
SELECT (ARRAY[price, product_id])[1], unnest(ARRAY[title, 'x']) FROM products

WITH top AS (SELECT price AS cluster, product_id AS "interval" FROM products) SELECT top.cluster, max(start."interval") sort FROM top, top start GROUP BY top.cluster, start.cluster ORDER BY 1

-- Date spines.
SELECT CAST(d AS DATE) AS day, count(o.order_id), coalesce(sum(o.revenue), 0) FROM generate_series(TIMESTAMP '2024-01-01', TIMESTAMP '2024-01-09', INTERVAL '1 day') AS s(d) LEFT JOIN orders o ON date_trunc('day', o.placed) = s.d GROUP BY 1
SELECT count(o.order_id) AS n FROM generate_series(0, 9) g(i) LEFT JOIN orders o ON o.order_id = i
SELECT count(*) FROM generate_series(1, 30) g WHERE g NOT IN (SELECT customer_id FROM orders)
SELECT h, count(order_id) FROM generate_series(0, 23) g(h) LEFT JOIN orders ON extract(hour FROM placed) = h GROUP BY 1
SELECT CASE WHEN revenue < 30 THEN 1 WHEN revenue < 60 THEN 2 ELSE 3 END AS band, count(*) FROM orders GROUP BY 1
SELECT 1 AS place, device, count(*) FROM orders GROUP BY 2 UNION ALL SELECT 2, 'all', count(*) FROM orders
trino: SELECT d, count(o.order_id) FROM UNNEST(sequence(DATE '2024-01-01', DATE '2024-01-09')) AS s(d) LEFT JOIN orders o ON date(o.placed) = d GROUP BY d

-- DuckDB's friendly SQL.
duckdb: FROM products
duckdb: SELECT interval, max(interval) FROM (SELECT price AS interval FROM products) WHERE interval > 1 GROUP BY interval
duckdb: FROM orders SELECT device, sum(revenue) AS total, total / 2 AS half, GROUP BY ALL HAVING total > 0 ORDER BY ALL
duckdb: SELECT revenue * 2 AS twice FROM orders WHERE twice > 100 QUALIFY row_number() OVER (PARTITION BY device ORDER BY order_id) = 1
duckdb: SELECT avg(returned) FILTER (device = 'mobile'), count(), count_if(device = 'mobile'), sum(if(device = 'mobile', 1, 0)) FROM orders
duckdb: SELECT * EXCLUDE (title) REPLACE (price * 2 AS price) FROM products
duckdb: SELECT p.* RENAME (title AS label) FROM main.products p
duckdb: SELECT main.products.price, products.* EXCLUDE price FROM main.products
duckdb: SELECT * EXCLUDE (email, contact, fax, password, note) FROM customers
duckdb: SELECT list_transform([price, 2], lambda x: x + product_id), {'a': price}.a, struct_pack(b := title), title[1:2], MAP {'k': price} FROM products
duckdb: SELECT s.a, t.s.a, t.l[1] FROM (SELECT {'a': price} AS s, [price] AS l FROM products) t
duckdb: SELECT j -> 'a', j ->> '$.a' FROM (SELECT json_object('a', price) AS j FROM products)
duckdb: SELECT arg_max(device, order_id), median(revenue), quantile_cont(revenue, [0.25, 0.75]), first(device ORDER BY order_id), histogram(returned) FROM orders
duckdb: SELECT strftime(placed, '%Y-%m'), year(placed), dayname(placed), date_diff('day', placed, DATE '2025-01-01'), placed + INTERVAL 1 DAY, placed - INTERVAL (returned) MONTH, placed + INTERVAL 2 WEEKS FROM orders
duckdb: SELECT price // 2, price == 7, TRY_CAST(title AS INTEGER), title ISNULL, title NOTNULL, price::DECIMAL(9, 2), [price]::BIGINT[] FROM products
duckdb: SELECT count(*) FROM orders SEMI JOIN customers USING (customer_id) ANTI JOIN products p ON p.product_id = order_id
duckdb: SELECT title, price FROM products UNION ALL BY NAME SELECT target AS price, device FROM targets
duckdb: SELECT * FROM (SELECT count(*), max(price), max(price) FROM products)
duckdb: SELECT product_id_1 FROM (SELECT * FROM lines l JOIN products p ON l.product_id = p.product_id)
duckdb: SELECT * FROM (SELECT device, returned, revenue FROM orders) PIVOT (sum(revenue) FOR device IN ('mobile', 'tablet' AS big))
duckdb: SELECT k, sum(v) FROM products UNPIVOT (v FOR k IN (price, product_id)) GROUP BY k
duckdb: SELECT word, count(*) FROM products, unnest(string_split(title, ' ')) AS u(word) GROUP BY word
duckdb: SELECT last_value(referrer IGNORE NULLS) OVER (ORDER BY customer_id) FROM customers
duckdb: SELECT count(*) AS customers FROM customers HAVING customers > 1
duckdb: SELECT count(*) FROM orders WHERE device IN ['mobile', 'tablet']
duckdb: SELECT sum(revenue) OVER (ORDER BY order_id ROWS BETWEEN 2 PRECEDING AND 2 FOLLOWING) AS 'moving sum' FROM orders

-- PostgreSQL's JSON and arrays.
postgres: SELECT j -> 'a', j ->> 'a', j #>> '{a}', j @> '{"a": 7}', j ? 'a' FROM (SELECT jsonb_build_object('a', price) AS j FROM products) t
postgres: SELECT e.key, e.value FROM products, jsonb_each_text(jsonb_build_object('a', price)) e
postgres: SELECT word, n FROM products CROSS JOIN LATERAL unnest(string_to_array(title, ' ')) WITH ORDINALITY AS u(word, n)
postgres: SELECT ARRAY(SELECT price FROM products ORDER BY 1), ARRAY[price] && ARRAY[7], make_interval(days => price) FROM public.products
postgres: SELECT to_char(placed, 'YYYY-MM'), count(*) FROM orders GROUP BY 1 ORDER BY count
postgres: SELECT count(*) FROM products WHERE title SIMILAR TO 'I%' AND title ILIKE ANY (ARRAY['i%']) AND to_tsvector(title) @@ to_tsquery('item')

-- Trino's own.
trino: SELECT transform(ARRAY[price], x -> x + 1), reduce(ARRAY[price], 0, (s, x) -> s + x, s -> s), try_cast(title AS INTEGER), if(price > 7, 'a', 'b') FROM products
trino: SELECT date_format(placed, '%Y-%m'), max_by(device, order_id), count_if(returned = 1), listagg(device, ',') WITHIN GROUP (ORDER BY device) FROM orders GROUP BY 1 ORDER BY 1 OFFSET 1 LIMIT 1

[passes]
all: SELECT * FROM (VALUES (1, 'a'), (2, 'b')) AS v(n, label)
VALUES (1, 2)
duckdb: SELECT range, t FROM range(3) t
duckdb: SELECT range, ordinality FROM range(3) WITH ORDINALITY
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT * FROM n

-- Forms that the engine itself lacks.
[gives: [2, 3]|[2]|8]
duckdb: SELECT list_transform([1, 2], x -> x + 1), list_filter([1, 2], (x, i) -> i > 1), 2 ** 3

[gives: 5]
postgres: SELECT count(*) FROM (SELECT * FROM products)
