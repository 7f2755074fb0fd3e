-- The few changes to the schema that a responder may make, though it owns no table. They are procedures,
-- since a function could be called from inside any write to rows. A rollback undoes each of them.
CREATE SCHEMA upkeep;
GRANT USAGE ON SCHEMA upkeep TO operator;

CREATE PROCEDURE upkeep.create_index(index_name text, table_name text, columns text[])
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format(
        'CREATE INDEX %I ON public.%I (%s)', index_name, table_name,
        array_to_string(ARRAY(SELECT quote_ident(name) FROM unnest(columns) AS name), ', ')
    );
END $$;

CREATE PROCEDURE upkeep.drop_index(index_name text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('DROP INDEX public.%I', index_name);
END $$;

CREATE PROCEDURE upkeep.alter_sequence(sequence_name text, widen boolean, restart bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    altered regclass := format('public.%I', sequence_name);
    filled record;
BEGIN
    IF widen THEN
        FOR filled IN SELECT attrelid::regclass AS table_name, attname FROM pg_depend
            JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
            WHERE classid = 'pg_class'::regclass AND objid = altered AND deptype IN ('a', 'i')
        LOOP
            EXECUTE format('ALTER TABLE %s ALTER %I TYPE bigint', filled.table_name, filled.attname);
        END LOOP;
        EXECUTE format('ALTER SEQUENCE %s AS bigint NO MAXVALUE', altered);
    END IF;
    IF restart IS NOT NULL THEN
        EXECUTE format(
            'ALTER SEQUENCE %s MINVALUE %s RESTART %s', altered,
            (SELECT least(seqmin, restart) FROM pg_sequence WHERE seqrelid = altered), restart
        );
    END IF;
END $$;

REVOKE EXECUTE ON ALL PROCEDURES IN SCHEMA upkeep FROM PUBLIC;
GRANT EXECUTE ON ALL PROCEDURES IN SCHEMA upkeep TO operator;
