# Lets a sync hold off Cluster API's remediation of a node while that node restarts.
# Apply it to the cluster that has the Machines. If that is a separate management cluster, replace the
# subject with the user of proxy.kubeconfig. A RoleBinding in the Cluster's namespace is enough.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: wproxy-machines }
rules:
  - { apiGroups: [cluster.x-k8s.io], resources: [machines], verbs: [get, patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: wproxy-machines }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wproxy-machines }
subjects:
  - { kind: ServiceAccount, name: wproxy-sync, namespace: wproxy }
