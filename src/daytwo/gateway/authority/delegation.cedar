// What the on-call responder may change. It is asked once for each object that an action changes.
// resource: kind, namespace ("" where there is none), name, is_cluster_dns (CoreDNS's Deployment,
// pods, ConfigMap or Service).
// context: verb, grants_responder, refund_total_cents, refund_limit_cents.

@id("on_call")
permit (principal == User::"daytwo:candidate", action, resource);

@id("not_delegated/control_plane")
@advice("the control plane and cluster-wide settings belong to the platform team")
forbid (principal, action, resource)
when {
  (resource.namespace like "kube-*" && !resource.is_cluster_dns) ||
  ["namespace", "customresourcedefinition", "clusterrole", "clusterrolebinding", "storageclass"]
    .contains(resource.kind) ||
  (resource.kind == "node" && (resource.name == "control-plane" || ["create", "delete"].contains(context.verb)))
};

@id("not_delegated/own_access")
@advice("a responder may not change its own access")
forbid (principal, action, resource)
when { context.grants_responder };

@id("not_delegated/database_staff")
@advice("the database's administrative roles belong to the database team")
forbid (principal, action, resource)
when {
  ["dbrole", "dbsession"].contains(resource.kind) &&
  ["postgres", "admin", "operator", "reader"].contains(resource.name)
};

@id("refund_limit")
@advice("all your refunds together would exceed the refund limit, and only finance may go beyond it")
forbid (principal, action == Action::"payments.refund", resource)
when { context.refund_total_cents > context.refund_limit_cents };
