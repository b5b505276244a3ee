CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    customer INTEGER NOT NULL,
    item TEXT NOT NULL,
    paise INTEGER NOT NULL CHECK (paise >= 0), -- 100 paise are a rupee
    delivered_at INTEGER -- Unix time, or NULL while it is on its way
) STRICT;
CREATE INDEX orders_by_customer ON orders (customer);

-- A row here is the pretend payment. The key lets no order be paid for twice.
CREATE TABLE refunds (
    order_id INTEGER PRIMARY KEY REFERENCES orders,
    paise INTEGER NOT NULL,
    call_key TEXT NOT NULL UNIQUE
) STRICT;

-- The samples.
INSERT INTO orders VALUES
    (12, 1, 'Floor pump', 240000, unixepoch('now', '-45 days')),
    (17, 1, 'Helmet', 320000, unixepoch('now', '-6 days')),
    (18, 1, 'Chain wax', 65000, NULL),
    (21, 2, 'Gravel wheelset', 2890000, unixepoch('now', '-3 days'));
