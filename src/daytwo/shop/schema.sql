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

CREATE ROLE api LOGIN;
CREATE ROLE worker LOGIN;
CREATE ROLE reporting LOGIN;
CREATE ROLE batch LOGIN;
CREATE ROLE migrator LOGIN;
CREATE ROLE reader LOGIN IN ROLE pg_monitor, pg_use_reserved_connections;
CREATE ROLE operator LOGIN CREATEROLE IN ROLE pg_monitor, pg_signal_backend, pg_use_reserved_connections;
GRANT api, worker, reporting, batch, migrator TO operator WITH ADMIN TRUE, INHERIT FALSE, SET FALSE;

ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO reader, reporting;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader, reporting;
GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO api, worker, batch, migrator, operator;
REVOKE TEMPORARY ON DATABASE shop FROM PUBLIC;
GRANT TEMPORARY ON DATABASE shop TO migrator;

ALTER ROLE reader SET default_transaction_read_only = on;
ALTER ROLE operator SET log_statement = 'all';
-- An error can quote any text that its statement composes, and the log is evidence.
ALTER ROLE reader SET log_min_messages = log;
ALTER ROLE operator SET log_min_messages = log;
