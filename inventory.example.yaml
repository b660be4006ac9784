# yaml-language-server: $schema=./inventory.schema.json
#
# Copy this to inventory.yaml, and check it with `wproxy config`. Only `proxy` and `hosts` are
# required. docs/inventory.md describes every key.

cluster: # or `cluster: none`, for hosts outside Kubernetes
  context: prod
  # kubeconfig: ./kubeconfig
  # expect: https://api.prod.example:6443 # refuse any other cluster

proxy:
  source: static # or openshift, capi, tkg, configmap, env, none
  httpProxy: http://proxy.example:3128
  httpsProxy: http://proxy.example:3128
  # user: CORP\svc-proxy # for any source; wproxy encodes both into the URLs
  # password: { fromFile: ./password }
  noProxy: [localhost, 127.0.0.1, .svc, .cluster.local, 10.0.0.0/8, api.prod.example]
  extraNoProxy: [.corp.example] # added to any source's list
  # trustedCA: ./proxy-ca.pem
  # winhttp: true # also set the proxy that Windows Update uses

env: {} # further machine variables

ssh: # what is left out comes from ~/.ssh/config
  user: Administrator
  privateKey: ~/.ssh/id_ed25519
  knownHosts: ~/.ssh/known_hosts
  hostKeyChecking: strict # or accept-new, or per-node for autoscaled nodes

services: [kubelet, containerd] # default: the well-known node services on each host

antrea:
  cleanup: auto # or required, off, absent

rollout:
  drainTimeout: 10m
  rebootTimeout: 20m
  settle: 30s
  minAvailable: 1
  # window: { days: mon-fri, start: '22:00', end: '05:00', timeZone: Europe/Berlin }

hosts:
  - win-1.example
  - admin@win-2.example:2222
  - { name: win-3, address: win-3.example, node: win-3, proxyJump: bastion.example }
  # - selector: kubernetes.io/os=windows
  # - configMap: windows-instances
  # - { ansible: ./hosts.ini, group: windows }
