CREATE TABLE orders (
    id text PRIMARY KEY,
    customer text NOT NULL,
    placed date NOT NULL,
    state text NOT NULL CHECK (state IN ('packed', 'shipped', 'delivered')),
    total_cents integer NOT NULL,
    charge text NOT NULL,
    address text NOT NULL,
    parcels text[] NOT NULL
);

INSERT INTO orders VALUES
    ('P-101', 'c-ana', '2026-01-02', 'delivered', 5000, 'ch-1', '7 Quay Street', '{A0}'),
    ('P-102', 'c-ana', '2026-01-09', 'shipped', 12900, 'ch-2', '7 Quay Street', '{A1,A2,A3}'),
    ('P-103', 'c-ana', '2026-01-12', 'packed', 1850, 'ch-3', '7 Quay Street', '{}'),
    ('P-201', 'c-ben', '2026-01-05', 'delivered', 9900, 'ch-4', '2 Hill Road', '{B1}');
