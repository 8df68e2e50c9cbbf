# stepwell eval workflow.yaml
passThreshold: 1
evaluators:
  - name: fields
    type: exact-diff
    config:
      rules:
        $: { allowExtraFields: false }
        total: { numericTolerance: 0.005 }
