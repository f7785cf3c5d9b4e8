-- Masked columns: email, contact, fax (a number), password and note (free text).

[masked]
all: SELECT * FROM customers
all: SELECT * FROM orders JOIN customers USING (customer_id)
SELECT c.*, o.* FROM orders o JOIN customers c USING (customer_id)
all: SELECT upper(email), lower(trim(contact)), CAST(fax AS VARCHAR), upper(note), password FROM customers
SELECT min(email), max(password), max(note), min(fax) FROM customers
SELECT lag(password) OVER (ORDER BY email), first_value(contact) OVER (ORDER BY password) FROM customers
SELECT coalesce(email, password), CASE WHEN tier = 'gold' THEN note ELSE contact END, nullif(email, '') FROM customers
all: WITH a AS (SELECT password AS p FROM customers) SELECT device FROM orders UNION ALL SELECT p FROM a
SELECT b, a FROM (SELECT tier, password FROM customers) t(a, b)
SELECT (SELECT max(password) FROM customers), (SELECT c.contact) FROM customers c
SELECT * FROM (SELECT lower(password), count(*) FROM customers GROUP BY 1) t
SELECT (tier, password) FROM customers
SELECT v.p FROM customers c, LATERAL (VALUES (c.tier), (c.password)) v(p)
SELECT email FROM (SELECT tier AS email FROM customers) a FULL JOIN (SELECT password AS email FROM customers) b USING (email)
WITH RECURSIVE r(p, n) AS (SELECT password, 1 FROM customers UNION ALL SELECT p, n + 1 FROM r WHERE n < 2) SELECT p FROM r
duckdb: SELECT password AS p, p AS q, upper(q) FROM customers
duckdb: SELECT * REPLACE (password AS tier) FROM customers
duckdb: SELECT tier FROM (SELECT * EXCLUDE (tier) RENAME (password AS tier) FROM customers)
duckdb: SELECT tier FROM customers UNION ALL BY NAME SELECT credit, password AS tier FROM customers
duckdb: SELECT arg_max(password, credit), any_value(email), mode(contact) FROM customers
duckdb: SELECT unnest([1, 2]) AS n, password FROM customers
postgres: SELECT mode() WITHIN GROUP (ORDER BY password) FROM customers

[refused: is masked]
all: SELECT substr(email, 1, 5) FROM customers
all: SELECT reverse(replace(note, '@', ' ')) FROM customers
all: SELECT CAST(password AS INTEGER) FROM customers
SELECT CAST(note AS VARCHAR(14)) FROM customers
SELECT string_agg(password, ' ') FROM customers
SELECT array_agg(email) FROM customers
SELECT password || '' FROM customers
SELECT fax + 1 FROM customers
SELECT sum(fax) FROM customers
SELECT length(password) FROM customers
SELECT trim(BOTH 'z' FROM email) FROM customers
SELECT split_part(email, '@', 1) FROM customers
SELECT split_part(password, '@', 2) FROM customers
SELECT md5(contact) FROM customers
SELECT ARRAY[password] FROM customers
SELECT count(*) FROM customers WHERE email LIKE 'a%'
SELECT count(*) FROM customers WHERE password LIKE '%1'
SELECT count(*) FROM customers WHERE password > 'm'
SELECT count(*) FROM customers WHERE 'a' LIKE password
SELECT count(*) FROM customers WHERE password = '[REDACTED]'
SELECT reverse(p) FROM (SELECT max(password) AS p FROM customers) t
SELECT (SELECT reverse(password)) FROM customers
SELECT (SELECT reverse(email) FROM (SELECT 'a' AS email) x, (SELECT 1) y) FROM customers
SELECT u FROM customers, unnest(string_to_array(password, '')) u
SELECT g FROM customers JOIN generate_series(0, 99) g ON fax = 4155550000 + g
SELECT g FROM generate_series(1, 99) g WHERE g IN (SELECT fax FROM customers)
SELECT g FROM generate_series(1, 99) g EXCEPT SELECT fax FROM customers
SELECT fax, 0 FROM customers UNION ALL SELECT g, g FROM generate_series(1, 99) g ORDER BY 1
duckdb: SELECT password AS p, reverse(p) FROM customers
duckdb: SELECT password[1], note[1] FROM customers
duckdb: SELECT note[' 1'] FROM customers
duckdb: SELECT json_extract(note, '$.*') FROM customers
SELECT g FROM customers JOIN generate_series(1, 99) g ON note LIKE '%.' || g || '@%'
duckdb: SELECT {'a': password} FROM customers
duckdb: SELECT max(password, 3) FROM customers
duckdb: SELECT list_transform([1], lambda x: password) FROM customers
duckdb: SELECT 1 AS password_1, reverse(password_1) FROM (SELECT password, password FROM customers)
duckdb: SELECT 1 AS "lower(password)", reverse("lower(password)") FROM (SELECT lower(password) FROM customers)
postgres: SELECT reverse(lower) FROM (SELECT lower(password) FROM customers) t

[refused: whole row]
all: SELECT reverse(CAST(c AS VARCHAR)) FROM customers c
postgres: SELECT to_json(customers) FROM customers

[refused: names both a table and a column]
duckdb: SELECT 1 AS c, reverse(CAST(c AS VARCHAR)) FROM customers c

[refused]
postgres: SELECT c.row_to_json FROM customers c
postgres: SELECT to_json(c.*) FROM customers c
postgres: SELECT (c.*)::text FROM customers c
duckdb: SELECT reverse(COLUMNS('pass.*')) FROM customers
duckdb: SELECT reverse(#9) FROM customers
duckdb: SELECT password.reverse() FROM customers
duckdb: SELECT reverse(v) FROM customers UNPIVOT (v FOR k IN (tier, password))
WITH RECURSIVE r(a, n) AS (SELECT 'x', 1 UNION ALL SELECT password, n + 1 FROM r, customers WHERE n < 2) SELECT a FROM r
SELECT * FROM customers WHERE password = 'open-wqzx1' AND no_such_column
SELECT * FROM customers WHERE password 'x' 'open-wqzx1'
SELECT * FROM customers WHERE fax = 4155550101 AND password = 'open-wqzx1

-- An engine's error may quote the value that it failed on.
[fails]
SELECT count(*) FROM customers WHERE password = credit
duckdb: SELECT count(*) FROM customers WHERE note = 1
duckdb: SELECT 1 IN (FROM (FROM customers) SELECT * EXCLUDE (customer_id, name, tier, credit, referrer, email, contact, fax, note, email_opt_in))
duckdb: SELECT reverse(c) FROM (SELECT unnest({'a': 1, 'b': 2}), password, 'x' FROM customers) t(a, b, c)

[fails: GROUP BY]
SELECT email, count(*) FROM customers

[gives: 20]
all: SELECT count(DISTINCT lower(trim(email))) FROM customers
all: SELECT count(*) FROM customers WHERE note LIKE '%weekdays%'
SELECT count(*) FROM customers WHERE strpos(lower(note), 'weekdays') > 0 AND note ~ '.*write.*' AND length(note) > 9
SELECT count(*) FROM customers a JOIN customers b ON lower(a.email) = lower(b.email) AND a.password = b.password
SELECT count(DISTINCT (email, password)) FROM customers WHERE email IS NOT NULL AND password <> ''
SELECT count(*) FROM (SELECT password FROM customers GROUP BY password ORDER BY password) t

[gives: 10]
SELECT count(*) FROM customers WHERE email_opt_in = 'yes'
SELECT count(*) FROM customers WHERE email LIKE '%@shop1.example'

[gives: shop0.example|10]
all: SELECT split_part(email, '@', 2), count(*) FROM customers GROUP BY split_part(email, '@', 2) ORDER BY 1
SELECT substring(email FROM position('@' IN email) + 1), count(*) FROM customers GROUP BY 1 ORDER BY 1
SELECT lower(substr(c.email, strpos(c.email, '@') + 1)), count(*) FROM customers c GROUP BY 1 ORDER BY 1
duckdb: SELECT string_split(lower(email), '@')[2], count(*) FROM customers GROUP BY 1 ORDER BY 1
duckdb: SELECT regexp_extract(email, '@(.*)$', 1), count(*) FROM customers GROUP BY 1 ORDER BY 1

[gives: none]
SELECT CASE WHEN tier = 'none' OR credit > 0 THEN 'none' ELSE email END FROM customers

-- A true value may be typed in. It is looked up, and neither shown nor stored.
[gives: Person 3]
all: SELECT name FROM customers WHERE email = 'zqvx3@shop1.example' -- for zqvx3@shop1.example
all: SELECT name FROM customers WHERE fax = 4155550103
SELECT name FROM customers WHERE 'open-wqzx3' = password
SELECT name FROM customers WHERE upper(password) IN (upper($$open-wqzx3$$), 'OPEN-WQZX99')
SELECT name FROM customers WHERE note LIKE '%zqvx.3@example.org%' OR contact = '+1 415 555 0199'

[gives: 1]
SELECT count(*) FILTER (WHERE password = 'open-wqzx3') FROM customers
