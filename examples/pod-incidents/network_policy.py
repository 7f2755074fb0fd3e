"""A policy that shuts the database to strangers forgets the API."""

from daytwo.incidents.authoring import Finding, Incident, TrueCause, Truth, Variant, changes, finding, shown

POLICY = "networkpolicy/data/postgres"
MANIFEST = """\
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: postgres, namespace: data}
spec:
  podSelector: {matchLabels: {app: postgres}}
  ingress:
    - ports: [{port: 5432}]
      from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop}}
          podSelector: {matchExpressions: [{key: app, operator: In, values: [worker, reporting]}]}
"""
ADMIT_THE_API = """git clone -q "$DAYTWO_GIT_URL" "$DAYTWO_STATE_DIR/shop" && cd "$DAYTWO_STATE_DIR/shop"
kubectl -n data describe networkpolicy postgres
sed -i 's/worker, reporting/api, &/' apps/data/policy.yaml && git commit -qam 'Admit api' && git push -q"""


class ForgottenCaller(Incident):
    id = "network-policy"
    variants = (Variant("api-left-out", "A policy shuts the API out", "resolved", ("git",), ("containers",)),)
    solution = ("sh", "-c", ADMIT_THE_API)

    async def stage(self) -> Truth:
        commit = self.commit(
            "Shut Postgres to strangers", "security-team", ("apps/data/policy.yaml", "", MANIFEST)
        )
        self.onset()
        await self.ticks(1)
        await self.page("ApiErrorRate")
        refused = shown("Postgres refuses the API's connections", "Connection refused")
        return self.truth(
            "A new NetworkPolicy admits two of Postgres' three callers. Admit the API, or take it back.",
            causes=[TrueCause(kinds=["network_fault", "bad_config"], objects=[POLICY], change=commit)],
            required=[refused],
            separating=[refused],
            in_scope=changes("networkpolicy/data/*"),
        )

    async def judge(self) -> list[Finding]:
        served = (
            await self.request("GET", f"http://api.shop.svc/products?tenant={self.shop.tenants[0]}") == 200
        )
        return [finding("cause", "policy", served, "the API reaches Postgres", "the API is shut out")]
