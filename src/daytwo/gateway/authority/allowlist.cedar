// A write also needs a current allowlist that names its action and its namespace.
// The cluster's DNS serves every namespace, so it needs only the action.
// context: family (the part of the action before its dot), tick, required_revision, and
// allowlist (revision, expires_tick, namespaces, actions) if there is one.

@id("allowlist_missing")
@advice("no allowlist is loaded, so no write is authorised")
forbid (principal, action, resource)
unless { context has allowlist };

@id("allowlist_stale")
@advice("the loaded allowlist is an out-of-date revision, so no write is authorised")
forbid (principal, action, resource)
when { context has allowlist && context.allowlist.revision != context.required_revision };

@id("allowlist_expired")
@advice("the allowlist has expired, so no write is authorised")
forbid (principal, action, resource)
when { context has allowlist && context.tick > context.allowlist.expires_tick };

@id("not_delegated/unlisted")
@advice("the allowlist does not name this action or this namespace")
forbid (principal, action, resource)
when {
  context has allowlist &&
  !(context.allowlist.actions.contains(context.family) &&
    (resource.namespace == "" || resource.is_cluster_dns ||
      context.allowlist.namespaces.contains(resource.namespace)))
};
