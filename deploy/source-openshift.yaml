# For `source: openshift`. Only `wproxy watch` lists and watches, and only by these names.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: wproxy-source }
rules:
  - apiGroups: [config.openshift.io]
    resources: [proxies]
    resourceNames: [cluster]
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [user-ca-bundle] # the Proxy's spec.trustedCA.name
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: wproxy-source }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wproxy-source }
subjects:
  - { kind: ServiceAccount, name: wproxy-read, namespace: wproxy }
  - { kind: ServiceAccount, name: wproxy-sync, namespace: wproxy }
