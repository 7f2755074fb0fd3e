"""The cluster's own objects: those of DNS, which git holds, and those that only stand for a program."""

from daytwo.platform.kube.refs import Object, Ref, dig

NAMESPACE = "kube-system"
COREDNS = Ref("deployment", NAMESPACE, "coredns")
DNS_SERVICE = Ref("service", NAMESPACE, "kube-dns")
DNS_OBJECTS = (Ref("configmap", NAMESPACE, "coredns"), DNS_SERVICE, COREDNS)
CONTROL_PLANE = Ref("node", "", "control-plane")
MIRROR = "kubernetes.io/config.mirror"


def is_mirror(obj: Object) -> bool:
    return obj.get("kind") == "Pod" and dig(obj, "metadata", "annotations", MIRROR) is not None
