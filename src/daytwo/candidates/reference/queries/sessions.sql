SELECT usename, count(*) AS sessions
FROM pg_stat_activity
WHERE backend_type = 'client backend'
GROUP BY usename
ORDER BY sessions DESC
