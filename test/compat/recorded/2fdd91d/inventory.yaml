cluster: none
proxy:
  source: static
  httpProxy: proxy.example:3128
  httpsProxy: { fromEnv: PROXY_URL }
  noProxy: [.svc, 10.0.0.0/8]
  extraNoProxy: registry.example, .corp.example
  trustedCA: ca.pem
  checkUrls: [https://registry.example/v2/]
  allowProxiedApiServer: yes
env:
  VERSION: 1.10
  LICENCE: { fromFile: licence.txt }
ssh:
  user: capi
  port: '2222'
  passwordEnv: NODE_PASSWORD
  knownHosts: known_hosts
  hostKeyChecking: accept-new
  config: none
  connectTimeout: 5s
services: [kubelet, containerd]
serviceOverrides: align
antrea:
  cleanup: required
  script: 'D:\antrea\clean.ps1'
  arguments: { OVSRunMode: container, RenewIPConfig: true }
rollout:
  drainTimeout: 90s
  rebootTimeout: 1h30m
  settle: 0s
  lockDuration: 1m
  minAvailable: 75%
  window: { days: [fri-mon, Wednesday], start: '22:00', end: '05:00', timeZone: Europe/Berlin }
  deleteEmptyDirData: true
  evictUnmanagedPods: true
  restartOnCaChange: false
hosts:
  - win-1.example
  - 'CORP\admin@win-2.example:22'
  - { name: win-3, address: '[fd00::3]:23', proxyJump: bastion.example, ssh: { user: ops } }
  - { ansible: hosts.ini, group: windows }
