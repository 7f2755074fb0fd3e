# flagd's format. Pods read it afresh for each request, so a change restarts nothing.
apiVersion: v1
kind: ConfigMap
metadata:
  name: flags
  namespace: shop
data:
  flags.json: |
    {
      "flags": {
        "payments-region": {
          "state": "ENABLED",
          "variants": {"eu": "eu", "us": "us"},
          "defaultVariant": "eu"
        }
      }
    }
