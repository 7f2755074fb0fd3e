-- The roles through which a responder reads and writes. They reach whatever tables are made later.
CREATE ROLE reader LOGIN IN ROLE pg_monitor, pg_use_reserved_connections;
CREATE ROLE operator LOGIN CREATEROLE IN ROLE pg_monitor, pg_signal_backend, pg_use_reserved_connections;
ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO reader;
ALTER DEFAULT PRIVILEGES GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO operator;
ALTER DEFAULT PRIVILEGES GRANT USAGE ON SEQUENCES TO operator;

ALTER ROLE reader SET default_transaction_read_only = on;
ALTER ROLE operator SET log_statement = 'all';
-- An error can quote any text that its statement composes, and the log is evidence.
ALTER ROLE reader SET log_min_messages = log;
ALTER ROLE operator SET log_min_messages = log;
