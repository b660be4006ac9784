# The roles and `wproxy watch`. Your overlay adds the image and the inventory: see docs/scheduling.md.
# Generate the ConfigMap and the Secret named wproxy with disableNameSuffixHash. Otherwise kustomize
# takes the Lease's name in the roles for theirs, and adds the suffix there too.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rbac.yaml
  - source-openshift.yaml
  - source-configmap.yaml
  - watch.yaml # or cronjob.yaml
