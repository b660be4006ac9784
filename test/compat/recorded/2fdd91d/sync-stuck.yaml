lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:00:01.860Z","revision":"6df383cf3370","hosts":["win-1","win-2"]}]}'
    wproxy/restarting: '{"version":1,"host":"win-1","revision":"6df383cf3370","node":"win-1","uid":"7c0ffee0-0000-4000-8000-000000000005"}'
    wproxy/halts: '{"version":1,"halts":[{"revisions":["6df383cf3370"],"host":"win-1","cause":"The host is not back 1m after its restart: The connection was reset","since":"2030-01-07T12:01:05.055Z"}]}'
  spec:
    holderIdentity: ''
    leaseDurationSeconds: 1
    acquireTime: 2030-01-07T12:00:01.240000Z
    renewTime: 2030-01-07T12:01:05.060000Z
    leaseTransitions: 0
hosts:
  win-1:
    boot: 2
    bootedWith:
      HTTP_PROXY: http://svc:Planted7Heron@good.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@good.example:3128
      NO_PROXY: .cluster.example
    registry:
      HTTP_PROXY: http://svc:Planted7Heron@good.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@good.example:3128
      NO_PROXY: .cluster.example
    ledger: '{"formatVersion":1,"owned":{"variables":[],"certificates":[]},"change":{"revision":"6df383cf3370","at":"2030-01-07T12:00:02.425Z","boot":"1","needsRestart":true,"undone":false,"previous":{"variables":[{"name":"HTTP_PROXY","stored":null},{"name":"HTTPS_PROXY","stored":null},{"name":"NO_PROXY","stored":null}],"certificates":[],"overrides":[]},"previouslyOwned":{"variables":[],"certificates":[]}},"rollout":{"id":"2030-01-07T12:00:01.860Z","previous":{"variables":[{"name":"HTTP_PROXY","stored":null},{"name":"HTTPS_PROXY","stored":null},{"name":"NO_PROXY","stored":null}],"certificates":[],"overrides":[]},"previouslyOwned":{"variables":[],"certificates":[]}},"restarts":{"key":"6df383cf3370/","count":1}}'
    cordoned: true
    annotations:
      wproxy/turn: '{"version":1,"host":"win-1","goal":"sync","phase":"stuck","owner":"run-1","since":"2030-01-07T12:00:01.865Z","revision":"6df383cf3370","machine":"WIN-1/5f1c9a52-7d3e-4b60-9c41-000000000001","boot":"1","staleBootIds":["1"],"wasReady":true,"services":["kubelet","containerd","antrea-agent"],"stoppedServices":[],"cordoned":true,"holdsAutoscaler":true}'
      cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'
  win-2:
    boot: 1
    bootedWith: {}
    registry: {}
    ledger: null
    cordoned: false
    annotations: {}
