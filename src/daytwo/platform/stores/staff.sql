-- The roles through which a responder reads and writes. They reach whatever tables are made later.
CREATE ROLE reader LOGIN IN ROLE pg_monitor, pg_use_reserved_connections;
CREATE ROLE operator LOGIN CREATEROLE IN ROLE pg_monitor, pg_signal_backend, pg_use_reserved_connections;
ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO reader;
ALTER DEFAULT PRIVILEGES GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO operator;
ALTER DEFAULT PRIVILEGES GRANT SELECT ON SEQUENCES TO reader;
ALTER DEFAULT PRIVILEGES GRANT SELECT, USAGE ON SEQUENCES TO operator;

-- For a shell in the database's pod. It owns no table: an owner's triggers and views would run as the
-- superuser that reads them.
CREATE ROLE postgres LOGIN CREATEROLE
    IN ROLE pg_monitor, pg_signal_backend, pg_use_reserved_connections, pg_maintain;
ALTER DEFAULT PRIVILEGES GRANT SELECT, INSERT, UPDATE, DELETE, TRUNCATE ON TABLES TO postgres;
ALTER DEFAULT PRIVILEGES GRANT SELECT, USAGE ON SEQUENCES TO postgres;

-- These store data outside any table.
REVOKE EXECUTE ON FUNCTION lo_creat, lo_create, lo_from_bytea FROM PUBLIC;

ALTER ROLE reader SET default_transaction_read_only = on;
ALTER ROLE operator SET log_statement = 'all';
-- An error can quote any text that its statement composes, and the log is evidence.
ALTER ROLE reader SET log_min_messages = log;
ALTER ROLE operator SET log_min_messages = log;
ALTER ROLE postgres SET log_min_messages = log;
