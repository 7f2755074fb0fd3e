# What failures look like in any system: the words of errno, HTTP, TLS, DNS, gRPC and common runtimes.
# The first entry that matches a line is its symptom.
#
# depth      3 is a cause in itself, 2 a resource running out, 1 what a caller sees, 0 says nothing
# remote     the line is about whatever it was calling
# outside    this usually happens with no change to code, so a commit needs more evidence
# shared     a client often repeats it from the server that it uses
# of_server  it is always about that server, whoever logs it
# server     the names of the programs that serve this, whose own complaint says more than a client's
# check      what to look at next; COMPONENT stands for the one at fault
# changes    the words of a diff that could bring this about

- name: inodes
  shared: true
  depth: 3
  outside: true
  pattern: (?:out of|no free) inodes|inodes? (?:are |is )?(?:exhausted|full)|directory index full
  meaning: The file system has run out of inodes, as when it holds too many small files
  check: Count the files on the volume (df -i), and find what leaves them behind.
  changes: clean|tmp|temp|retention|unlink|session
- name: storage
  shared: true
  depth: 3
  outside: true
  pattern: stale (?:nfs )?file handle|nfs. server \S+ not responding|(?:buffer|blk_update_request.) i/o error|input/output error|medium error|slow f(?:data)?sync|multi-attach error
  meaning: The storage fails or stalls, so that its disk or mount cannot be read and written
  check: Check the device, the mount and the storage server behind COMPONENT.
  changes: mount|volume|nfs|storage
- name: disk
  shared: true
  depth: 3
  outside: true
  pattern: no space left|enospc|disk (?:is )?full|disk (?:usage|pressure|quota|space)|diskpressure|out of disk|disk watermark|read-only file ?system
  meaning: The disk is full or nearly so, and writes are refused
  check: See what is using the volume (df, du), then free or add space.
  changes: retention|rotat|volume|storage|log.?level|debug|sampl
- name: memory
  depth: 3
  pattern: \bout ?of ?memory|\boom(?:.?kill|\b)|\bmemory ?error|cannot allocate memory|heap space|memory limit|gc overhead|memory ?pressure|exit code:? 137
  meaning: It runs out of memory
  check: Compare the memory use of COMPONENT with its limit since the last change.
  changes: memory|heap|xmx|cache|buffer|append|\.push\(|\.add\(|\.put\(|read_?all
- name: clock
  depth: 3
  outside: true
  pattern: clock (?:skew|drift|is|offset|unsync|not sync)|skewed|(?<!or is )not yet valid|not valid yet|clock wrong|used before issued|in the future|time (?:drift|jump|went backwards)
  meaning: A clock is wrong
  check: Compare the clocks of the machines involved, and check their time service.
  changes: ntp|chrony|leeway|clock
- name: expired certificate
  depth: 3
  outside: true
  remote: true
  pattern: cert\w*.{0,60}expired|expired.{0,20}cert|notafter|nottimevalid
  meaning: A TLS certificate has expired
  check: Read the certificate's dates (openssl s_client), renew it, and find why renewal did not run.
  changes: cert|tls
- name: protocol
  depth: 3
  remote: true
  pattern: no (?:shared|common) cipher|alert protocol version|protocol version not supported|(?:tls|ssl).{0,40}unsupported.(?:protocol|versions)|no appropriate protocol|dh key too small|no matching (?:host key type|key exchange|cipher)
  meaning: The two sides no longer share a protocol version or cipher, so the handshake fails
  check: Compare the versions and ciphers that each side accepts, and see which side changed.
  changes: tls|ssl|cipher|protocol
- name: signing key
  depth: 3
  outside: true
  pattern: (?:unknown|no matching|unable to find a?) ?(?:signing key|kid\b|key id)|(?:\bkid\b|signing key).{0,40}not found|no key.{0,30}\bkid\b
  meaning: Tokens are signed with a key that the verifier does not know, as when its key set is stale after a rotation
  check: Compare the token's key id with the keys that COMPONENT has cached, and with the issuer's.
  changes: jwks|kid|key|cache
- name: account
  depth: 3
  outside: true
  remote: true
  statuses: [402]
  pattern: (?:licen[cs]e|trial|domain) (?:key )?(?:has |is )?expired|account (?:is |has been )?suspended|insufficient.quota|spending (?:limit|cap)
  meaning: A licence or account has expired, is suspended or has used up its quota
  check: Look at the account with the provider.
  changes: licen[cs]e|account|plan
- name: retired
  depth: 3
  outside: true
  remote: true
  pattern: \b410 gone|(?:api|endpoint|version).{0,40}(?:has been|was|is) (?:retired|sunset|discontinued|decommissioned)
  meaning: The API or version that is called has been retired
  check: Read the provider's notice, and move to the version that replaces it.
  changes: version|endpoint|url
- name: access rule
  depth: 3
  outside: true
  pattern: forbidden by rule|denied by server configuration|no pg_hba.conf entry|(?:\bip|address|host)\b.{0,40}\bnot (?:allowed|permitted|whitelisted|allowlisted)|not (?:in|on) (?:the )?(?:ip )?(?:allow|white).?list
  meaning: An access rule refuses the callers, as when their source address is not on its allowlist
  check: Compare the refused addresses with the rule, and with those that were let in before.
  changes: allow|deny|cidr|hba|whitelist
- name: reclaimed
  depth: 3
  outside: true
  pattern: spot (?:instance )?(?:interruption|termination)|instance (?:was |is being )?(?:preempted|reclaimed)|insufficientinstancecapacity
  meaning: The cloud provider reclaims machines, or has none to give, so capacity is lost
  check: Look at the provider's notices, and at what replaces the lost machines.
  changes: spot|preempt|instance
- name: addresses
  depth: 3
  outside: true
  pattern: failed to (?:assign|allocate) an? ip|no (?:available|free) ip|no ip addresses available|insufficientfreeaddresses
  meaning: The subnet's IP addresses are exhausted, so nothing new can start
  check: Count the free addresses of the subnet, and see what holds the rest.
  changes: subnet|cidr|warm|replicas
- name: local time
  depth: 3
  outside: true
  pattern: (?:nonexistent|ambiguous) ?time|daylight.saving|offset-naive and offset-aware|unknown time ?zone|zoneinfonotfound
  meaning: A local time cannot be placed in its time zone, as at a daylight saving change
  check: See which zone COMPONENT runs in, and whether its clocks have just changed.
  changes: zone|tz|utc
- name: recursion
  depth: 3
  pattern: stack ?overflow ?(?:error|exception)|maximum (?:recursion depth|call stack)|too.many.redirects|redirect loop|stopped after \d+ redirects
  meaning: Calls or redirects go round in an endless loop
  check: Follow one request, and find the step that leads back to an earlier one.
  changes: redirect|rewrite|recurs|forwarded
- name: certificate
  depth: 2
  remote: true
  pattern: x509|certificate.verify|certificate is invalid|pkix|unknown authority|bad certificate|(?:tls|ssl).{0,12}handshake(?! timeout)
  meaning: TLS certificates are rejected
  check: Inspect the certificate chain that is served, and the client's trust store.
  changes: cert|tls|ssl|ca.bundle
- name: dns
  depth: 3
  outside: true
  remote: true
  pattern: no such host|host not found|nxdomain|servfail|enotfound|eai_again|unknownhost|name resolution|name or service not known|(?:could not|cannot|unable to|failed to) (?:resolve|translate) host|lookup \S+ on \S+:53|gaierror
  server: dns|unbound|^named$|resolved$
  meaning: DNS lookups fail
  check: Resolve the name from the failing host, and check the resolver's health.
  changes: dns|resolv|hostname|ndots|endpoint
- name: read-only
  of_server: true
  depth: 3
  shared: true
  outside: true
  pattern: read.?only (?:transaction|replica|mode|option|database)|--(?:super-)?read-only|readonly you can|not (?:the )?(?:writable )?(?:primary|master)\b
  meaning: Writes reach a database that is read-only, such as a replica or a former primary
  check: See which instance is the primary now, whether it failed over, and which one the clients use.
  changes: replica|primary|read.?only|host|endpoint
- name: overflow
  depth: 3
  outside: true
  pattern: (?:integer|bigint|numeric|numeric field) (?:out of range|overflow)|reached maximum value|out of range for type|wraparound
  meaning: A number or sequence has overflowed the maximum of its type
  check: Compare the column's or sequence's largest value with its type, and widen it.
  changes: int|sequence|column
- name: proxy buffer
  depth: 3
  pattern: too big header|header.{0,20}too (?:large|long)
  meaning: A header is larger than the proxy's buffer
  check: Find which header grew (often a cookie), then shrink it or raise the proxy's buffer size.
  changes: buffer|header|cookie
- name: size limit
  depth: 3
  statuses: [413, 431]
  pattern: too (?:large|big)|toolarge|larger than (?:the )?max|exceeds? (?:the )?max\w* (?:\w+ )?(?:size|length)|max_allowed_packet|value too long|data too long
  meaning: Requests, responses or messages are larger than a size limit, and are refused
  check: Compare their size with the limit of the program that refuses them, and see which of the two changed.
  changes: size|limit|max|buffer|header|cookie
- name: replica ceiling
  depth: 3
  pattern: toomanyreplicas|scalinglimited|max\w* (?:replica|node group|instance|cluster) ?(?:count|size)|failedgetresourcemetric
  meaning: The autoscaler cannot add capacity, as when it is held at its maximum
  check: Compare the autoscaler's maximum and metrics with the load on COMPONENT.
  changes: replicas|autoscal|max
- name: system limit
  depth: 3
  pattern: too many open files|emfile|conntrack.{0,20}full|cannot assign requested address|eaddrnotavail|unable to create (?:new )?native thread|can't start new thread
  meaning: A limit of the system is reached, and file descriptors, ports, threads or tracked connections are exhausted
  check: Count what COMPONENT holds open against its limits, and see whether that count only grows.
  changes: close|open|client|socket|keep.?alive|thread|ulimit|nofile
- name: port in use
  depth: 3
  pattern: address (?:already )?in use|eaddrinuse|port \S+ (?:is|was) already (?:in use|allocated)
  meaning: Its port is already taken by another process or container
  check: See what else in the pod or on the host listens on that port.
  changes: port|sidecar|listen
- name: version
  depth: 3
  pattern: incompatible|unsupported (?:protocol|version|api)|version mismatch|unknown (?:method|service)\b|unimplemented|no longer supported|glibc_\d
  meaning: Two versions that must work together are incompatible
  check: Compare the versions on both sides with the last pair that worked.
  changes: upgrade|bump|update|version|requirements|package\.json|go\.mod|pom\.xml|image
- name: schema
  depth: 3
  pattern: (?:column|relation|table|function)\b.{0,80}(?:does not|doesn't) exist|unknown column|no such (?:table|column)|violates .{0,20}constraint
  meaning: The code and the database schema disagree
  check: Compare the applied migrations with the running version.
  changes: migrat|alter |column|schema
- name: code
  depth: 3
  pattern: null ?pointer|nil pointer|nullreference|\b(?:type|key|attribute|index|import|name|reference)error|modulenotfound|nosuchmethod|classnotfound|noclassdef|cannot find module|segfault|segmentation fault|panic:|(?:index|bounds) out of range|out ?of ?bounds|has no attribute|is not a function|unexpected keyword
  meaning: The code crashes on an unhandled exception
  check: Open the top frame of the stack trace, and see what last changed there or in its dependencies.
  changes: upgrade|bump|update|requirements|package\.json|go\.mod|pom\.xml
- name: configuration
  depth: 3
  pattern: (?:missing|invalid|required|unknown|unset) (?:required )?(?:config|env|setting|option|propert)|(?:variable|setting) \S+ (?:is )?not set|could not resolve placeholder|imagepullbackoff|errimagepull
  meaning: The configuration is missing or invalid
  check: Compare the running configuration with the last one that worked.
  changes: config|env|image
- name: cpu
  depth: 2
  pattern: cpu.{0,20}(?:throttl|starv|conten|steal|saturat)|throttl.{0,60}(?:cpu|cfs)|event.?loop (?:lag|blocked)|soft lockup
  meaning: The process is starved of CPU, by its limit or by other work
  check: Compare the CPU use of COMPONENT with its limit, and with what else runs on its node.
  changes: cpu|regex|loop|thread|workers
- name: circuit breaker
  depth: 2
  remote: true
  pattern: circuit breaker overflow|reset reason. overflow
  meaning: The proxy's circuit breaker overflowed, so it refuses calls without sending them
  check: Compare the proxy's limits on connections and pending requests to COMPONENT with the load.
  changes: connectionpool|circuit|max_?(?:pending|connections|requests)|destinationrule
- name: proxy rule
  depth: 3
  remote: true
  pattern: no (?:route|cluster) is configured|proxy's fault injection
  meaning: The proxy's own rules stop these calls
  check: Read the proxy's routes to COMPONENT, and see what last changed in them.
  changes: route|virtualservice|destinationrule|subset|fault
- name: rate limit
  depth: 2
  outside: true
  remote: true
  statuses: [429]
  pattern: too many requests|rate.?limit(?:ed|.exceeded|.reached|.error|.hit)|throttl(?:ed|ing)|quota.{0,20}exceeded|exceeded.{0,20}quota
  meaning: Requests are refused by a rate limit
  check: Compare the request rate with the quota, and find which caller grew.
  changes: concurren|parallel|rate|batch|interval|retr
- name: threads
  depth: 2
  pattern: thread.?pool.{0,30}(?:exhaust|starv|is full)|all (?:\w+ )?(?:threads|workers) (?:\(\d+\) )?are (?:currently )?busy|maxrequestworkers|worker_connections are not enough
  meaning: The pool of threads or workers is exhausted
  check: Take a thread dump of COMPONENT, and see what the workers wait for.
  changes: thread|workers|pool|executor|timeout
- name: connections
  shared: true
  depth: 2
  pattern: too many (?:clients|connections)|pool.{0,40}(?:exhaust|timeout|timed out|is full|limit)|connection is not available|connection slots|acquir\w+ (?:a )?connection|max number of clients
  meaning: Connections are exhausted
  check: List who holds the connections and for how long, and look for a path that never releases one.
  changes: close|release|conn|pool|finally|defer
- name: consumer group
  depth: 2
  pattern: poll (?:timeout|interval)|max\.poll|commitfailed|(?:group|consumer).{0,40}rebalanc|rebalanc.{0,40}group|(?:kicked|removed|evicted) (?:out of|from) the group
  meaning: Consumers are dropped from their group, and it keeps rebalancing
  check: Compare the time that one batch takes with the poll and session limits.
  changes: poll|batch|records|session|heartbeat|fetch
- name: redelivery
  depth: 2
  outside: true
  pattern: redeliver|poison|dead.?letter|same offset|delivery (?:count|attempt)
  meaning: A message that cannot be handled is delivered again and again, and holds up the queue
  check: Look at the message at the head of the queue, and set it aside.
  changes: ack|retr|consum|schema
- name: replication
  of_server: true
  depth: 2
  shared: true
  outside: true
  pattern: replica(?:tion)?.{0,20}(?:lag|delay|behind)|seconds_behind|conflict with recovery|under.?replicated|not.?enough.?replicas
  meaning: Replication lags or has stopped, so replicas are behind and reads are stale
  check: Look at the replica's lag, and at what the primary wrote at the onset.
  changes: replica|batch|backfill|read
- name: quorum
  of_server: true
  depth: 2
  shared: true
  outside: true
  pattern: no (?:known )?leader|lost (?:quorum|leader)|leader (?:changed|election (?:lost|failed))|quorum (?:lost|not)|clusterdown|split.brain
  meaning: The cluster has lost its leader or its quorum
  check: Check which members are up, and the disk and network latency between them.
  changes: election|quorum|replicas|heartbeat
- name: cache
  depth: 2
  pattern: cache miss|hit (?:rate|ratio)|maxmemory|evicted.keys|evicting keys|stampede
  meaning: The cache misses, or evicts keys
  check: Compare the cache's hit rate, memory and expiry times with those before the onset.
  changes: ttl|cache|expir|evict|maxmemory
- name: garbage collection
  depth: 2
  pattern: gc pause|full gc|stop.the.world|pause full|\[gc\].{0,40}overhead
  meaning: Long garbage collection pauses stall the process, as its heap memory fills
  check: Compare the heap of COMPONENT after each collection with its maximum.
  changes: heap|xmx|memory|cache|gc
- name: network
  depth: 2
  outside: true
  pattern: packet loss|retransmi|link is down|frag\w* needed|\bmtu\b|dropping packet
  meaning: The network loses packets
  check: Check the links, the MTU and the packet counters of COMPONENT.
  changes: mtu|network|cni
- name: credentials
  depth: 2
  pattern: access denied|permission denied|authentication fail|unauthori[sz]ed|unauthenticated|forbidden|invalid (?:credentials|password|api.?key|token|signature)|token.{0,20}expired|expired.?token|eacces|invalid_(?:grant|client)|signature (?:verification failed|does not match|mismatch)
  meaning: Credentials are rejected, or lack a permission
  check: Check the credential that is in use, its expiry and its grants.
  changes: secret|password|credential|token|role|policy|auth
- name: lock
  shared: true
  depth: 2
  pattern: deadlock|lock (?:wait )?time|waiting for \w*lock|could not obtain lock|database is locked
  meaning: Work is blocked on a lock
  check: Find the holder of the lock and how long it has held it.
  changes: lock|transaction|for update|migrat|alter table
- name: encoding
  depth: 2
  pattern: invalid byte sequence|unicode\w+error|incorrect string value|malformedinputexception|codec can't (?:en|de)code
  meaning: Text arrives in a character encoding that cannot be handled
  check: Compare the encoding of a failing input with the one that COMPONENT expects.
  changes: encod|charset|utf|locale
- name: data
  depth: 2
  pattern: deseriali[sz]|unmarshal|(?:cannot|could not|unable to|failed to) (?:parse|decode)|parse ?error|decode ?error|malformed|unexpected token|validation ?error|missing required field|unknown field
  meaning: Data arrives in a form that cannot be parsed or validated
  check: Compare a failing payload with one that worked, and see what changed in its producer or parser.
  changes: schema|json|serial|pars|field|encod|upgrade|bump
- name: slow query
  depth: 2
  pattern: slow query|statement timeout|query.{0,20}(?:timeout|timed out)|duration. [\d.#]+ ms +(?:statement|execute)
  meaning: Database queries are slow
  check: Run EXPLAIN on the slow statement, and check its indexes.
  changes: index|drop |select |where |join |query
- name: capacity
  depth: 2
  pattern: queue (?:is )?full|overload|backlog|\blag\b|shedding|resource.?exhausted|insufficient (?:cpu|memory)|at capacity|under pressure|max_children|saturat|rejectedexecution|(?:max|limit)\w*.{0,30}(?:reached|exceeded)(?<!retries exceeded)
  meaning: Demand exceeds capacity
  check: Compare load and capacity with the hour before; see whether load grew or a limit shrank.
  changes: replicas|concurren|workers|threads|limit|max|retr|backoff
- name: crash
  depth: 2
  pattern: crashloop|back-off restarting|(?:liveness|readiness|startup) probe failed|is waiting to start|failed to start|exited (?:with|abnormally)(?!.{0,12}\b0\b)|application run failed
  meaning: The process fails to start or stay up
  check: Read the last lines of COMPONENT before each exit, and its probes and limits.
  changes: probe|command|entrypoint|image|port
- name: duplicate
  depth: 1
  pattern: duplicate (?:key|entry)|unique constraint
  meaning: The same record is written twice
  check: Find what sends the same write again, such as a retry or a second scheduler.
  changes: retr|idempot|unique|replicas|lock
- name: idle connection
  depth: 1
  remote: true
  pattern: server closed idle connection|nohttpresponseexception|idle.{0,30}connection.{0,20}(?:closed|reset)
  meaning: Idle keep-alive connections are closed by the other end, and then reused
  check: Compare the idle timeouts of the caller, of COMPONENT and of what stands between them.
  changes: keep.?alive|idle|lifetime
- name: unreachable
  depth: 1
  remote: true
  pattern: connection (?:refused|reset)|econn(?:refused|reset)|no route to host|unreachable|broken pipe|prematurely closed|socket hang up|no (?:healthy|live) upstream|(?:could not|cannot|unable to|failed to) connect|link failure|error in contacting
  meaning: Connections are refused or dropped; the other end is down or unreachable
  check: Check that COMPONENT, or what it calls, is running, ready and listening on the address that callers use.
  changes: port|host|url|endpoint|addr|networkpolicy|selector|keep.?alive
- name: timeout
  depth: 1
  remote: true
  statuses: [504]
  pattern: timed? ?out\b(?![=:] ?\d)|timeout(?:error|exception)|deadline.?exceeded|exceeded deadline|etimedout
  meaning: Calls time out
  check: Look at the latency and saturation of whatever is being called.
  changes: timeout|deadline|retr|backoff|networkpolicy|egress
- name: unavailable
  depth: 1
  remote: true
  outside: true
  statuses: [502, 503]
  pattern: unavailable|bad gateway|circuit.{0,20}open
  meaning: Calls are answered with server errors; the other end is unavailable
  check: Check the health of COMPONENT or, for a third party, its status page.
  changes: url|endpoint|upstream
- name: server error
  depth: 0
  remote: true
  statuses: [500]
  pattern: internal server error
  meaning: Requests fail with server errors
  check: Read the failing service's own log at the onset.
  changes: ""
- name: not found
  depth: 1
  pattern: not found|no such (?:file|key|bucket|object)|nosuch(?:key|bucket)|enoent|not registered|no route matche
  meaning: Something that is asked for is missing
  check: See what should have created or registered it, and whether its name or path changed.
  changes: regist|renam|path|route|init|seed
