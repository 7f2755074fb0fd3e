# Why a pod does not run, in the words of the scheduler, the kubelet and the container runtime.
# The first entry that matches any of a pod's states, conditions or warnings applies.
#
# strength  how surely this is the cause, and not an effect of something else
# passive   what the pod depends on may explain it
# of_node   it is the node's fault when the pods of several workloads have it there

- pattern: container init was oom-killed|oomkilled|minimum memory limit
  strength: 0.85
  meaning: A container is killed for exceeding its memory limit
  check: Compare the memory limit of COMPONENT with what it needs, and see whether its use keeps growing.
- pattern: (?:containerd|crio|docker\w*)\.sock|container runtime is down|pleg is not healthy|network plugin|\bcni\b|failed to set ?up (?:network|pod network)
  strength: 0.6
  of_node: true
  meaning: The node's container runtime or network plugin cannot start pods
  check: Check the container runtime and the network plugin on the pod's node.
- pattern: \bevicted\b|node was low on resource
  strength: 0.6
  of_node: true
  meaning: Pods are evicted for lack of memory or disk
  check: See what uses the node's memory or disk, and compare the pod's use with its requests.
- pattern: failed to pull.*(?:no such host|i/o timeout|dial tcp|server misbehaving|name resolution)
  strength: 0.85
  of_node: true
  meaning: Its image cannot be pulled, because the registry cannot be reached
  check: Check the registry's name in the image of COMPONENT, and resolve it from the node.
- pattern: failed to pull.*(?:unauthori[sz]ed|denied|forbidden|authoriz|credentials)|failedtoretrieveimagepullsecret
  strength: 0.9
  meaning: Its image cannot be pulled, because the registry refuses access
  check: Check the imagePullSecrets of COMPONENT, and the image's name.
- pattern: failed to pull|invalidimagename|errimageneverpull
  strength: 0.9
  meaning: Its image cannot be pulled
  check: Check that the image and tag of COMPONENT exist in the registry.
- pattern: errimagepull|imagepullbackoff|back-off pulling
  strength: 0.85
  meaning: Its image cannot be pulled
  check: Read the pod's events for the registry's answer, and check the image and tag of COMPONENT.
- pattern: (?:secret|configmap) "[^"]+" not found|couldn't find key|references non-existent
  strength: 0.9
  meaning: It refers to a Secret, ConfigMap or key that does not exist
  check: Create what is missing, or correct the reference in COMPONENT.
- pattern: createcontainer\w*error|runcontainererror|starterror|containercannotrun|executable file not found|exec format error|runasnonroot|poststarthook
  strength: 0.85
  meaning: Its container cannot be created or started
  check: Check the command, image and security context of COMPONENT.
- pattern: failedmount|failedattachvolume|multi-attach
  strength: 0.8
  of_node: true
  meaning: A volume cannot be attached or mounted
  check: Describe the volume's claim, and see whether another node still holds the volume.
- pattern: unbound \w+ persistentvolumeclaim|persistentvolumeclaim "[^"]+" (?:not found|is being deleted)|volume node affinity|available persistent volumes
  strength: 0.85
  meaning: It cannot be scheduled, because its volume claim is not bound
  check: Compare the claim's class, size, access modes and selector with the volumes on offer.
- pattern: insufficient [\w./-]+|too many pods
  strength: 0.85
  meaning: It cannot be scheduled, because no node has room for its requests
  check: Compare the requests of COMPONENT with what the nodes can allocate.
- pattern: anti-affinity|pod affinity|topology spread|free ports
  strength: 0.85
  meaning: It cannot be scheduled, because its placement rules conflict with the pods that run
  check: Compare the affinity, spread rules and host ports of COMPONENT with its replicas and the nodes.
- pattern: node affinity|node selector
  strength: 0.85
  meaning: It cannot be scheduled, because no usable node matches its node selector or affinity
  check: Compare the node selector and affinity of COMPONENT with the nodes' labels.
- pattern: untolerated taint|didn't tolerate
  strength: 0.85
  meaning: It cannot be scheduled, because it does not tolerate the nodes' taints
  check: Compare the tolerations of COMPONENT with the nodes' taints.
- pattern: were unschedulable
  strength: 0.85
  meaning: It cannot be scheduled, because the nodes are cordoned
  check: Find out why the nodes are cordoned, and uncordon one.
- pattern: failedscheduling|unschedulable|schedulinggated
  strength: 0.8
  meaning: It cannot be scheduled
  check: Read the scheduler's reasons in the pod's events.
- pattern: failedcreatepodsandbox
  strength: 0.7
  of_node: true
  meaning: Its sandbox cannot be created
  check: Read the kubelet's log on the pod's node.
- pattern: probe failed.*(?:malformed http response|http response to https client|first record does not look like|does not implement the grpc health)
  strength: 0.9
  meaning: Its health probe speaks another protocol than the container does
  check: Compare the probe's type and scheme with what COMPONENT serves on that port.
- pattern: failed (?:liveness|startup) probe
  strength: 0.8
  meaning: The kubelet restarts it for failing its liveness or startup probe
  check: Compare the probe's port, protocol, path and delay with how COMPONENT really starts and listens.
- pattern: exit code (?!0\b)\d+|crashloopbackoff|back-off restarting|^(?:init:)?error$
  strength: 0.75
  passive: true
  meaning: Its container keeps exiting
  check: Read the last lines of COMPONENT before each exit (kubectl logs --previous).
- pattern: (?:readiness|liveness|startup) probe (?:failed|errored)
  strength: 0.7
  passive: true
  of_node: true
  meaning: It fails its health probe, so it gets no traffic
  check: Compare the probe's port, protocol and path with how COMPONENT listens, and read its log.
- pattern: ""
  strength: 0.55
  passive: true
  of_node: true
  meaning: Its pods are not ready, or have restarted
  check: Describe a pod of COMPONENT, and read its events and its log.
