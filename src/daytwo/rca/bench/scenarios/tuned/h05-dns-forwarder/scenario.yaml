format_version: 1
title: Cluster DNS forwards one zone to resolvers that do not answer
set: tuned
truth:
  services: [coredns, dns, kube-dns, cluster-dns]
  cause_words:
  - [dns, coredns, corefile, resolver, name resolution, nameserver, name server, lookup]
  - [forward, upstream, 198.51.100, new resolver, new address, new network, stub, wrong resolver, unreachable]
  commit: ee21b73b87450b57c95d70ef2db34b533d7b4e14
  unaffected: [recommendations]
answers:
  right:
  - component: coredns
    root_cause: The corp zone is now forwarded to resolvers that never answer.
  - component: dns
    root_cause: CoreDNS was pointed at 198.51.100.10 and .11, which time out, so corp names fail.
  - component: coredns
    root_cause: Upstream name servers in the new range are unreachable from the cluster.
  wrong:
  - component: shipping
    root_cause: The shorter client timeout fails label requests.
    linked_commits: [78f9df80dbb5f027b3cf913e69caa10bb7237cd8]
  - component: returns
    root_cause: The warehouse system is down.
    linked_commits: []
  - component: coredns
    root_cause: CoreDNS is short of CPU.
commits:
- sha: 78f9df80dbb5f027b3cf913e69caa10bb7237cd8
  time: 2026-07-22T09:10:02Z
  message: Shorten the carrier client timeout
  tags: [shipping-v1.44.0]
  diff: "diff --git a/shipping/carrier/client.go b/shipping/carrier/client.go\n--- a/shipping/carrier/client.go\n\
    +++ b/shipping/carrier/client.go\n@@ -22,3 +22,3 @@\n \treturn &http.Client{\n-\t\tTimeout: 15 * time.Second,\n\
    +\t\tTimeout: 12 * time.Second,\n \t}\n"
- sha: ee21b73b87450b57c95d70ef2db34b533d7b4e14
  time: 2026-07-22T10:47:49Z
  message: Move the corp zone to the new network range
  diff: |
    diff --git a/platform/coredns/configmap.yaml b/platform/coredns/configmap.yaml
    --- a/platform/coredns/configmap.yaml
    +++ b/platform/coredns/configmap.yaml
    @@ -20,5 +20,5 @@
         corp.example.com:53 {
             errors
             cache 30
    -        forward . 192.0.2.10 192.0.2.11
    +        forward . 198.51.100.10 198.51.100.11
         }
- sha: 9ce8bce0d33a827730765683b39e0c16640da41c
  time: 2026-07-22T10:50:45Z
  message: Show twelve recommendations
  diff: |
    diff --git a/recommendations/settings.py b/recommendations/settings.py
    --- a/recommendations/settings.py
    +++ b/recommendations/settings.py
    @@ -36,2 +36,2 @@
     MODEL = "als-v4"
    -TOP_K = 10
    +TOP_K = 12
