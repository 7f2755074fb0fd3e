-- The application and the probes read whole tables on every tick, so no command may make one large.
CREATE SCHEMA quota;
GRANT USAGE ON SCHEMA quota TO PUBLIC;

-- 1 while a command runs. To set an unlogged sequence takes no transaction id, and so looks like no write.
CREATE UNLOGGED SEQUENCE quota.enforced MINVALUE 0;
GRANT SELECT ON SEQUENCE quota.enforced TO PUBLIC;

CREATE FUNCTION quota.enforce() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    is_over boolean;
BEGIN
    EXECUTE format(
        'SELECT count(*) > {rows} OR sum(octet_length((t.*)::text)) > {size} FROM public.%I t', TG_TABLE_NAME
    ) INTO is_over;
    IF is_over THEN
        RAISE disk_full USING
            MESSAGE = format('table %s may hold {rows} rows of {size} bytes in all', TG_TABLE_NAME),
            HINT = 'Write less.';
    END IF;
    RETURN NULL;
END $$;
REVOKE EXECUTE ON FUNCTION quota.enforce FROM PUBLIC;

CREATE FUNCTION quota.attach() RETURNS event_trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    name text;
BEGIN
    FOR name IN SELECT object_identity FROM pg_event_trigger_ddl_commands()
        WHERE object_type = 'table' AND schema_name = 'public'
    LOOP
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER quota AFTER INSERT OR UPDATE ON %s '
            'WHEN (pg_sequence_last_value(''quota.enforced'') = 1) EXECUTE FUNCTION quota.enforce()', name
        );
    END LOOP;
END $$;
CREATE EVENT TRIGGER quota ON ddl_command_end WHEN TAG IN ('CREATE TABLE', 'CREATE TABLE AS')
    EXECUTE FUNCTION quota.attach();
