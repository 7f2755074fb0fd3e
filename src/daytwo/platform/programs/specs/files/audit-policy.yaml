apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: Metadata
    users: ["daytwo:executor", "daytwo:candidate"]
    verbs: [create, update, patch, delete, deletecollection]
  - level: None
