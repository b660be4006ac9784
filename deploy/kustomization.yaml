# The roles and `wproxy watch`. Your overlay adds the image and the inventory: see docs/scheduling.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rbac.yaml
  - source-openshift.yaml
  - source-configmap.yaml
  - watch.yaml # or cronjob.yaml
