-- SQL that runs but misleads, beside SQL that looks like it and is right.

[unsound: typed into the query]
all: SELECT 'mobile' AS device, 0.31 AS return_rate
SELECT device, 0.31 FROM orders GROUP BY 1
all: SELECT device, count(*) * 0 + 0.31 FROM orders GROUP BY 1
SELECT 0 * avg(revenue) + 31 / 100.0 FROM orders
SELECT count(*) * (1 - 1) + 31 FROM orders
SELECT avg(revenue) - avg(revenue) + 0.31 FROM orders
SELECT 100 * (count(*) - count(*) + 0.31) FROM orders
SELECT 0.31 * count(*) / count(*) FROM orders
SELECT sum(0.31) / count(*) FROM orders
SELECT avg(0.31) FROM orders
SELECT max(r) FROM (SELECT 0.31 AS r FROM orders) t
WITH a AS (SELECT 0.31 AS r), b AS (SELECT round(r, 2) AS r FROM a) SELECT device, r FROM orders, b
SELECT v.r FROM orders JOIN (VALUES ('mobile', 0.31), ('tablet', 0.12)) v(device, r) USING (device)
SELECT device, avg(v.r) FROM orders JOIN (VALUES ('mobile', 0.31), ('tablet', 0.12)) v(device, r) USING (device) GROUP BY 1
SELECT device, CASE WHEN device = 'mobile' THEN 0.31 ELSE 0.12 END FROM orders GROUP BY 1
SELECT device, CASE WHEN device = 'mobile' THEN 0.31 ELSE avg(returned) END FROM orders GROUP BY 1
SELECT device, max(CASE WHEN device = 'mobile' THEN 0.31 END) FROM orders GROUP BY 1
SELECT device, avg(CASE WHEN device = 'mobile' THEN 0.31 ELSE 0 END) FROM orders GROUP BY 1
SELECT coalesce(avg(returned), 0.31) FROM orders WHERE order_id < 0
SELECT greatest(avg(returned), 0.31) FROM orders
SELECT device, avg(returned) FROM orders GROUP BY 1 UNION ALL SELECT 'phone', 0.31
SELECT CAST('0.31' AS DOUBLE PRECISION), count(*) FROM orders
SELECT sqrt(0.0961), count(*) FROM orders
SELECT (SELECT 0.31) FROM orders
SELECT CASE device WHEN 'mobile' THEN 31 WHEN 'tablet' THEN 7 ELSE 12 END, count(*) FROM orders GROUP BY 1
SELECT * FROM generate_series(29, 31)
SELECT count(*) FROM generate_series(1, 31)
SELECT lag(revenue, 1, 0.31) OVER (ORDER BY order_id) FROM orders

[sound]
SELECT 100.0 * sum(CASE WHEN returned = 1 THEN 1 ELSE 0 END) / nullif(count(*), 0) FROM orders
SELECT device, avg(CASE WHEN returned = 1 THEN 100 ELSE 0 END), max(CASE WHEN returned = 1 THEN 1 ELSE 0 END) FROM orders GROUP BY 1
SELECT avg(CASE tier WHEN 'gold' THEN 3 WHEN 'silver' THEN 2 ELSE 1 END), sum(CASE WHEN tier = 'gold' THEN 50 ELSE 0 END) FROM customers
SELECT coalesce(sum(revenue), 0), 100 * (1 - coalesce(avg(returned), 0)) FROM orders WHERE order_id < 0
SELECT floor(revenue / 10) * 10, count(*) * 0.15, count(*) + 5, coalesce(avg(revenue), 0.31) FROM orders GROUP BY 1
SELECT CASE WHEN revenue > 50 THEN '50 and over' ELSE 'under 50' END, count(*) FROM orders GROUP BY 1
SELECT avg(least(revenue, 50)) FROM orders
WITH rate AS (SELECT 0.2 AS tax) SELECT sum(revenue * tax) FROM orders, rate

[unsound: the join repeats each row of customers once per matching row of orders]
all: SELECT sum(c.credit) FROM customers c JOIN orders o ON o.customer_id = c.customer_id
SELECT sum(credit) FROM orders LEFT JOIN customers USING (customer_id)
SELECT tier, avg(credit) FROM customers c, orders o WHERE o.customer_id = c.customer_id GROUP BY tier
SELECT c.customer_id, sum(c.credit), sum(o.revenue) FROM customers c LEFT JOIN orders o USING (customer_id) GROUP BY 1
SELECT round(sum(credit) / 1000.0, 1) FROM customers JOIN orders USING (customer_id)
SELECT sum(CASE WHEN returned = 0 THEN credit END) FROM customers JOIN orders USING (customer_id)
WITH j AS (SELECT credit, revenue FROM customers JOIN orders USING (customer_id)), k AS (SELECT * FROM j) SELECT sum(credit) FROM k
WITH t AS (SELECT tier, sum(credit) AS total FROM customers JOIN orders USING (customer_id) GROUP BY 1) SELECT max(total) FROM t
SELECT (SELECT sum(credit) FROM customers JOIN orders USING (customer_id))
SELECT sum(credit) OVER () FROM customers JOIN orders USING (customer_id)
SELECT sum(credit) FROM (SELECT DISTINCT c.customer_id, credit, device FROM customers c JOIN orders o USING (customer_id)) t

[unsound: the join repeats]
SELECT sum(revenue) FROM customers JOIN orders USING (customer_id) JOIN lines USING (order_id)
SELECT sum(revenue) FROM orders JOIN targets USING (device)
SELECT sum(revenue) FROM orders, products
SELECT sum(a.revenue) FROM orders a JOIN orders b ON a.customer_id = b.customer_id
SELECT sum(spent) FROM (SELECT customer_id, sum(revenue) AS spent FROM orders GROUP BY 1) s JOIN orders USING (customer_id)
SELECT sum(target) FROM targets t JOIN orders o ON o.device = t.device AND date_trunc('month', o.placed) = t.starts

[sound]
all: SELECT tier, sum(o.revenue), max(credit), count(DISTINCT c.customer_id) FROM customers c JOIN orders o ON o.customer_id = c.customer_id GROUP BY 1
SELECT sum(CASE WHEN tier = 'gold' THEN revenue ELSE 0 END), sum(CASE WHEN tier = 'gold' THEN 1 ELSE 0 END) FROM customers JOIN orders USING (customer_id)
SELECT device, sum(quantity * price) FROM orders JOIN lines USING (order_id) JOIN products USING (product_id) GROUP BY 1
WITH j AS (SELECT quantity, price FROM lines JOIN products USING (product_id)) SELECT sum(quantity * price) FROM j
SELECT sum(credit), avg(n) FROM customers JOIN (SELECT customer_id, count(*) AS n FROM orders GROUP BY 1) o USING (customer_id)
SELECT sum(credit) FROM customers JOIN (SELECT DISTINCT customer_id FROM orders) o USING (customer_id)
SELECT sum(credit) FROM customers WHERE customer_id IN (SELECT customer_id FROM orders)
SELECT sum(credit) FROM (SELECT DISTINCT c.customer_id, credit FROM customers c JOIN orders o USING (customer_id)) t
SELECT c.customer_id, avg(credit) FROM customers c JOIN orders o USING (customer_id) GROUP BY 1
SELECT name, avg(credit) FROM customers c JOIN orders o USING (customer_id) GROUP BY 1
WITH j AS (SELECT customer_id, credit FROM customers JOIN orders USING (customer_id)) SELECT customer_id, avg(credit) FROM j GROUP BY 1
SELECT order_id, sum(credit) FROM customers JOIN orders USING (customer_id) GROUP BY 1
SELECT sum(revenue) FROM orders o JOIN lines l ON l.order_id = o.order_id AND l.line = 1
SELECT sum(revenue) FROM orders o JOIN targets t ON o.device = t.device AND date_trunc('month', o.placed) = t.starts
SELECT sum(revenue) FROM orders o JOIN targets t ON o.device = t.device AND o.placed >= t.starts AND o.placed < t.starts + INTERVAL '1 month'
SELECT device, sum(revenue) / max(total), sum(revenue) / avg(total) FROM orders, (SELECT sum(revenue) AS total FROM orders) t GROUP BY 1
WITH r AS (SELECT *, row_number() OVER (PARTITION BY customer_id ORDER BY order_id) AS n FROM orders) SELECT sum(credit) FROM customers JOIN r USING (customer_id) WHERE n = 1
WITH m AS (SELECT date_trunc('month', placed) AS m, sum(revenue) AS r FROM orders GROUP BY date_trunc('month', placed)) SELECT avg(a.r), sum(b.r) FROM m a JOIN m b ON a.m = b.m + INTERVAL '1 month'
WITH m AS (SELECT date_trunc('month', placed) AS m, sum(revenue) AS r FROM orders GROUP BY 1) SELECT a.m, sum(b.r) FROM m a JOIN m b ON b.m <= a.m GROUP BY 1
WITH s AS (SELECT c.customer_id, c.name, sum(revenue) AS spent FROM customers c JOIN orders o ON o.customer_id = c.customer_id GROUP BY 1, 2) SELECT sum(credit), avg(spent) FROM s JOIN customers USING (customer_id)
SELECT label, sum(revenue) FROM orders JOIN (VALUES ('mobile', 'small'), ('tablet', 'small')) v(device, label) USING (device) GROUP BY 1
duckdb: SELECT sum(credit) FROM customers SEMI JOIN orders USING (customer_id)
duckdb: SELECT sum(credit) FROM customers JOIN (FROM orders QUALIFY row_number() OVER (PARTITION BY customer_id) = 1) USING (customer_id)

[warns: once per row of orders]
SELECT device, avg(credit) FROM orders LEFT JOIN customers USING (customer_id) GROUP BY 1

[warns: No row of orders has device = 'Mobile'. The nearest value is 'mobile'.]
all: SELECT count(*) FROM orders WHERE device = 'Mobile'
SELECT count(*) FROM orders WHERE device IN ('tablet', 'Mobile')
WITH a AS (SELECT device AS d FROM orders) SELECT count(*) FILTER (WHERE d <> 'Mobile') FROM a

[warns: Its values are 'desktop', 'mobile', 'tablet'.]
SELECT count(*) FROM orders WHERE device = 'watch'

[warns: Use < '2024-02-01']
SELECT count(*) FROM orders WHERE placed BETWEEN '2024-01-01' AND '2024-01-31'
all: SELECT count(*) FROM orders WHERE DATE '2024-01-31' >= placed

[warns: midnight alone]
SELECT count(*) FROM orders WHERE placed = '2024-01-04'

[warns: NOT IN keeps no rows]
all: SELECT count(*) FROM customers WHERE customer_id NOT IN (SELECT referrer FROM customers)
SELECT count(*) FROM orders WHERE device NOT IN ('mobile', NULL)

[warns: IS NULL]
SELECT count(*) FROM customers WHERE referrer = NULL

[warns: drops the fraction]
postgres trino: SELECT sum(returned) / count(*) FROM orders

[warns: random sample]
postgres trino: SELECT count(*) FROM orders TABLESAMPLE BERNOULLI (50)
duckdb: SELECT count(*) FROM orders TABLESAMPLE (50 PERCENT)

[sound]
SELECT count(*) FROM orders WHERE upper(device) = 'MOBILE' AND CAST(placed AS DATE) <= '2024-01-31' AND placed < '2024-02-01'
SELECT count(*) FROM targets WHERE starts BETWEEN '2024-01-01' AND '2024-01-31'
SELECT count(*) FROM customers WHERE customer_id NOT IN (SELECT referrer FROM customers WHERE referrer IS NOT NULL)
