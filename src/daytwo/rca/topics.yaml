# What a diff can be about. A topic is found in the changed lines, and they give the verb: adds, removes, changes.
#
# noun      how it is said
# lines     what a changed line holds, in lower case
# within    what the file's name or its hunks must hold too, if anything
# unless    what shows, in the added lines, that it is not so
# only      the one verb for which it is worth saying
# verb      what to say in place of that verb
# guess     the lines only suggest it, so it is said only beside a symptom that it explains
# explains  the symptoms that such a change can bring about

- noun: an in-memory cache or collection that grows with no limit or eviction
  guess: true
  only: adds
  lines: new (?:\w*map|\w*set|\w*list|\w*queue|dictionary)\b|computeifabsent|make\(map|sync\.map|= ?(?:\{\}|\[\]|dict\(\)|set\(\)|defaultdict)|maxsize=none|@(?:functools\.)?cache\b|= ?append\(
  within: '(?m)^\+(?:\s*(?:private|static)\b.*=|(?:const |let |var )?\w[\w: \[\],<>]*=|var \w+ |\s*(?:self|this)\.\w+ ?=|\s*@\S*cache)'
  unless: evict|expir|ttl|maximumsize|max_?(?:size|entries)\W+\d|\.(?:remove|pop|clear|delete)\(|delete\(
  explains: [memory, garbage collection]
- noun: a network policy that blocks whatever traffic it leaves out
  lines: \w
  within: "kind: \\w*networkpolicy|network.?polic[\\w-]*\\.ya?ml|security_group|firewall|iptables|nftables"
  explains: [timeout, unreachable, dns, network]
- noun: a list of allowed addresses
  lines: ^\s*(?:allow|deny) +(?:\d|all)|(?:allow|white|block|deny).?list|source.?ranges|cidr
  explains: [access rule, credentials]
- noun: a permission
  lines: ^\s*(?:grant|revoke) |\bverbs:|"[a-z\d]+:(?:get|put|list|delete|describe|decrypt|send)\w*|\bscopes?\b|runasuser|fsgroup|\bchmod|\bchown|^user \w+$|serviceaccount
  explains: [credentials, access rule]
- noun: an address
  lines: \b(?:\d{1,3}\.){3}\d{1,3}\b|\w://[\w.-]+|(?:host|hostname|endpoint|addr|address|(?<![a-z])port|targetport)["']? ?[:=] ?["']?\w
  only: changes
  explains: [dns, unreachable, read-only, not found]
- noun: a database index
  lines: drop index|remove_?index|drop_?index
  only: adds
  verb: drops
  explains: [slow query]
- noun: the database schema, in a migration
  lines: alter table|(?:add|drop|rename|remove|alter)_?(?:column|field)|create (?:unique )?index
  verb: changes
  explains: [schema, lock, replication]
- noun: a query or call for each item of a loop (N+1)
  guess: true
  only: adds
  lines: \.(?:query|execute|fetch\w*|find\w*|objects\.\w+)\(|await \w+\.\w+\(
  within: (?m)^[+ ].*(?:\bfor\b.*[:{]$|\.(?:map|foreach|each)\b).*\n(?:.*\n){0,2}\+.*(?:\.(?:query|execute|fetch\w*|find\w*|objects\.\w+)\(|await )
  explains: [slow query, connections, rate limit]
- noun: the eager loading of related rows, so that each is fetched by its own query (N+1)
  only: removes
  lines: select_related|prefetch_related|joinedload|selectinload|join fetch|\.includes\(:|\.preload\(|entitygraph|fetchtype\.eager
  explains: [slow query, connections, timeout]
- noun: the sorting that fixes the order of items
  lines: \bsort(?:ed|_?by|func)?\b|order.?by
  explains: [lock]
- noun: a lock or transaction
  lines: for.?update|synchronized|mutex|\.r?lock\(|@transactional|transaction\.atomic|isolation|advisory_
  explains: [lock, duplicate, connections]
- noun: a limit on how many rows are read at once
  guess: true
  only: removes
  lines: \blimit[ (]|paginat|page_?size|yield_per|\.iterator\(|find_each|chunk
  explains: [memory, slow query, size limit, garbage collection]
- noun: the retry policy
  lines: retr(?:y|ies)|backoff|max.?attempts|jitter
  verb: changes
  explains: [capacity, rate limit, duplicate]
- noun: the reuse of connections
  lines: keep.?alive|idle.?(?:timeout|conn)|max.?lifetime|conn_max_age|pool_recycle
  explains: [system limit, idle connection]
- noun: a cache's key or lifetime
  lines: cache.?key|\bttl|_ttl|cache-control|\bvary\b
  explains: [cache]
- noun: a regular expression
  lines: re\.compile|regexp?[.(]|pattern\.compile|_(?:re|regex|pattern) ?=
  explains: [cpu, recursion]
- noun: a blocking call
  only: adds
  lines: \wsync\((?<!async\()|time\.sleep|thread\.sleep|\.block\(\)
  explains: [cpu, threads]
- noun: a health probe
  lines: probe|initialdelay|failurethreshold|periodseconds|timeoutseconds|path:|port:|health.?check
  within: (?:liveness|readiness|startup)probe|health.?check
  explains: [crash]
- noun: the TLS settings
  lines: tlsv?1|ssl_|cipher|ca.?(?:bundle|cert)|truststore|fullchain|sslmode
  verb: changes
  explains: [certificate, protocol]
- noun: the log level
  lines: (?:log.?)?level["']? ?[:=] ?["']?(?:debug|trace)
  verb: changes
  explains: [disk]
- noun: the name or format of a serialized field
  guess: true
  lines: json:"|@json(?:property|format|naming)|serializedname|serde\(|alias=|^\s*(?:optional |repeated )?\w+ \w+ = \d+;$
  only: changes
  explains: [data]
- noun: a time zone or date format
  lines: time.?zone|\btz\b|zoneid|zoneinfo|utcnow|str[fp]time|dateformat|datetimeformatter
  explains: [local time]
- noun: a character encoding
  lines: charset|encoding ?[=:]|utf-?8|latin-?1|lc_all
  explains: [encoding]
- noun: a job's schedule
  lines: \bschedule["']? ?[:=]|\bcron\b|@scheduled|concurrencypolicy
  explains: [duplicate]
- noun: the base image or runtime version
  lines: ^from \S+:\S
  only: changes
  explains: [version, protocol, certificate, encoding]
