# Two service accounts: wproxy-read changes nothing (diff, verify, status), and wproxy-sync may also
# drain nodes. Each needs to read the proxy's source as well: see source-*.yaml.
#
# The rights in other namespaces are in ClusterRoles, narrowed by name, because a kustomization that
# sets a namespace moves every Role into it.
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
  # To check that NO_PROXY covers the address at which pods and CNI plugins call the API server.
  - { apiGroups: [''], resources: [services], resourceNames: [kubernetes], verbs: [get] }
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [wproxy, wproxy-history]
    verbs: [get]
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
kind: ClusterRole
metadata: { name: wproxy-sync }
rules:
  # To cordon, to record a turn, and to store the host key under hostKeyChecking: per-node.
  - { apiGroups: [''], resources: [nodes], verbs: [patch] }
  - { apiGroups: [''], resources: [pods/eviction], verbs: [create] }
  - { apiGroups: [''], resources: [events], verbs: [create] }
  # wproxy creates these itself. They hold the lock, the halts and the history, so keep them out of Git.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [wproxy, wproxy-history]
    verbs: [create, update]
  # So that `wproxy halt` gets through while a busy run keeps writing the lock.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [wproxy]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: wproxy-sync }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wproxy-sync }
subjects:
  - { kind: ServiceAccount, name: wproxy-sync, namespace: wproxy }
