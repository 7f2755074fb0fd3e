CREATE TABLE tenants (name text PRIMARY KEY);
CREATE TABLE products (sku text PRIMARY KEY, price_cents integer);
CREATE TABLE orders (
    id text PRIMARY KEY,
    tenant text NOT NULL,
    sku text NOT NULL,
    quantity integer NOT NULL,
    amount_cents integer NOT NULL,
    status text NOT NULL DEFAULT 'accepted' CHECK (status IN ('accepted', 'charged', 'paid', 'failed')),
    charge_id text,
    placed_tick integer NOT NULL
);
CREATE TABLE report_requests (name text PRIMARY KEY, shards integer NOT NULL, done boolean NOT NULL DEFAULT false);

ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO reporting;
ALTER DEFAULT PRIVILEGES GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO api, worker, batch, migrator;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO reporting;
GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO api, worker, batch, migrator;
GRANT TEMPORARY ON DATABASE shop TO migrator;
