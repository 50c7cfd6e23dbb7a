-- Inserts, an index, a join, grouping and a window, all in memory.
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, region INTEGER);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, amount REAL, note TEXT);
INSERT INTO customers
  SELECT value, printf('customer %x', value * 7919), value % 40 FROM generate_series(1, 10000);
INSERT INTO orders
  SELECT value, value * 31337 % 10000 + 1, value * 7 % 997 / 4.0, hex(value * 104729)
  FROM generate_series(1, 200000);
CREATE INDEX by_customer ON orders (customer, amount);
SELECT region, count(*), avg(amount), max(note)
  FROM orders JOIN customers ON customers.id = customer GROUP BY region;
SELECT count(DISTINCT substr(note, 5, 8)) FROM orders WHERE note LIKE '%3_35%';
SELECT max(total) FROM (SELECT sum(amount) OVER (PARTITION BY customer ORDER BY id) AS total
  FROM orders);
UPDATE orders SET amount = amount * 1.1 WHERE customer % 5 = 0;
