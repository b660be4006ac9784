# Two service accounts: wproxy-read changes nothing (diff, verify, status), and wproxy-sync may also
# drain nodes. Each needs to read the proxy's source as well: see source-*.yaml.
apiVersion: v1
kind: Namespace
metadata:
  name: wproxy
  labels: { pod-security.kubernetes.io/enforce: restricted }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: wproxy-read, namespace: wproxy }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: wproxy-sync, namespace: wproxy }
---
# The lock. RBAC cannot narrow `create` to one name, so it is created here and not by wproxy.
# Applying this again keeps its holder and any halt. Deleting it loses them.
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: { name: wproxy, namespace: kube-system }
---
# The part of the history that the lock has no room for.
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: { name: wproxy-history, namespace: kube-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: wproxy-read }
rules:
  - { apiGroups: [''], resources: [nodes], verbs: [get, list, watch] }
  # To tell which pods would block a drain.
  - { apiGroups: [''], resources: [pods], verbs: [list] }
  - { apiGroups: [apps], resources: [daemonsets], verbs: [get] }
  - { apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list] }
  # Its UID is the cluster's identity, for cluster.expect.
  - { apiGroups: [''], resources: [namespaces], resourceNames: [kube-system], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: wproxy-read }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wproxy-read }
subjects:
  - { kind: ServiceAccount, name: wproxy-read, namespace: wproxy }
  - { kind: ServiceAccount, name: wproxy-sync, namespace: wproxy }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: wproxy-read, namespace: kube-system }
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [wproxy, wproxy-history]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: wproxy-read, namespace: kube-system }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: wproxy-read }
subjects:
  - { kind: ServiceAccount, name: wproxy-read, namespace: wproxy }
  - { kind: ServiceAccount, name: wproxy-sync, namespace: wproxy }
---
# To check that NO_PROXY covers the address at which pods and CNI plugins call the API server.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: wproxy-read, namespace: default }
rules:
  - { apiGroups: [''], resources: [services], resourceNames: [kubernetes], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: wproxy-read, namespace: default }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: wproxy-read }
subjects:
  - { kind: ServiceAccount, name: wproxy-read, namespace: wproxy }
  - { kind: ServiceAccount, name: wproxy-sync, namespace: wproxy }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: wproxy-sync }
rules:
  # To cordon, to record a turn, and to store the host key under hostKeyChecking: per-node.
  - { apiGroups: [''], resources: [nodes], verbs: [patch] }
  - { apiGroups: [''], resources: [pods/eviction], verbs: [create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: wproxy-sync }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wproxy-sync }
subjects:
  - { kind: ServiceAccount, name: wproxy-sync, namespace: wproxy }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: wproxy-sync, namespace: kube-system }
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [wproxy, wproxy-history]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: wproxy-sync, namespace: kube-system }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: wproxy-sync }
subjects:
  - { kind: ServiceAccount, name: wproxy-sync, namespace: wproxy }
---
# Events about Nodes live in this namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: wproxy-sync, namespace: default }
rules:
  - { apiGroups: [''], resources: [events], verbs: [create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: wproxy-sync, namespace: default }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: wproxy-sync }
subjects:
  - { kind: ServiceAccount, name: wproxy-sync, namespace: wproxy }
