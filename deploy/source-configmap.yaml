# For `proxy: {source: configmap, name: proxy, namespace: wproxy}`. Any other ConfigMap that the
# inventory names, such as a trustedCA or windows-instances, needs the same with its own names.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: wproxy-source, namespace: wproxy }
rules:
  - { apiGroups: [''], resources: [configmaps], resourceNames: [proxy], verbs: [get, list, watch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: wproxy-source, namespace: wproxy }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: wproxy-source }
subjects:
  - { kind: ServiceAccount, name: wproxy-read, namespace: wproxy }
  - { kind: ServiceAccount, name: wproxy-sync, namespace: wproxy }
