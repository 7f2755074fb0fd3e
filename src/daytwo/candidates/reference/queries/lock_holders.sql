SELECT usename, application_name, mode, relation::regclass::text AS locked
FROM pg_locks JOIN pg_stat_activity USING (pid)
WHERE granted AND mode = 'AccessExclusiveLock' AND relation::regclass::text NOT LIKE 'pg\_%'
