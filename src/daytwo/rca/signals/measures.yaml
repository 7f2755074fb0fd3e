# What a metric measures, told from the words of its name. The first entry that matches applies.
#
# worse     the direction in which it does harm: up or down
# factor    how many times it must change to count
# strength  how far that goes to explain an incident, from 0 to 1
# passive   it is what a caller sees, so whatever is called may explain it
# symptom   the entry of symptoms.yaml whose advice, and whose kind of commit, apply

- {pattern: 'expir|not.?after', worse: down, factor: 1000, strength: 0.6, symptom: expired certificate,
   meaning: The time left until an expiry runs out}
- {pattern: '(?<![a-z])(?:max|limits?|capacity|quota)(?![a-z])(?!.*(?:latency|duration))', worse: down, factor: 1.3,
   strength: 0.6, symptom: capacity, meaning: A limit is lowered}
- {pattern: 'retrans|packet|tcp|conntrack', worse: up, factor: 10, strength: 0.55, symptom: network,
   meaning: The network loses or delays packets}
- {pattern: 'oom|restart|crash', worse: up, factor: 2, strength: 0.5, symptom: crash,
   meaning: Processes are killed or restart}
- {pattern: 'err|fail|5xx|timeout|reject', worse: up, factor: 3, strength: 0.4, passive: true,
   symptom: server error, meaning: Errors rise}
- {pattern: 'pool|conn', worse: up, factor: 2, strength: 0.5, symptom: connections,
   meaning: The use of connections rises}
- {pattern: 'throttl|cfs', worse: up, factor: 5, strength: 0.5, symptom: cpu, meaning: The CPU is throttled}
- {pattern: 'cpu|load', worse: up, factor: 2, strength: 0.55, symptom: cpu, meaning: CPU use rises}
- {pattern: 'latency|duration|response.?time|(?<![a-z])p\d\d|wait', worse: up, factor: 2, strength: 0.45,
   passive: true, symptom: timeout, meaning: Work becomes slower}
- {pattern: '(?:avail|free).*(?:bytes|mem|disk)|(?:mem|disk|filesystem).*(?:avail|free)', worse: down, factor: 3,
   strength: 0.55, symptom: capacity, meaning: Free memory or space runs low}
- {pattern: 'mem|rss|heap|working.?set', worse: up, factor: 1.6, strength: 0.55, symptom: memory,
   meaning: Memory use grows}
- {pattern: 'disk|filesystem|volume|inode', worse: up, factor: 1.4, strength: 0.55, symptom: disk,
   meaning: Disk use grows}
- {pattern: 'lag|backlog|queue|pending|buffer', worse: up, factor: 3, strength: 0.35, passive: true,
   symptom: capacity, meaning: Work piles up}
- {pattern: '(?<![a-z])hits?(?![a-z])', worse: down, factor: 1.15, strength: 0.55, symptom: cache,
   meaning: The cache answers fewer requests}
- {pattern: 'ready|available|healthy|(?<![a-z])up$', worse: down, factor: 1.4, strength: 0.5, symptom: crash,
   meaning: Fewer instances are ready}
- {pattern: 'success', worse: down, factor: 1.05, strength: 0.4, passive: true, symptom: server error,
   meaning: Fewer requests succeed}
- {pattern: 'rps|qps|request|quer|throughput|per.?(?:sec|min)|calls', worse: up, factor: 3, strength: 0.3,
   passive: true, symptom: capacity, meaning: Traffic surges}
- {pattern: 'rps|qps|request|quer|throughput|per.?(?:sec|min)|calls', worse: down, factor: 4, strength: 0.2,
   passive: true, symptom: unreachable, meaning: Traffic falls away}
- {pattern: '', worse: up, factor: 4, strength: 0.15, passive: true, symptom: server error, meaning: A metric rises}
