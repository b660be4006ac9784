lease:
  annotations:
    lock.wproxy/format: '1'
    lock.wproxy/claim: 77e8468e-70f0-4470-84f9-d0e6ffbe4147
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:00:01.860Z","revision":"07a3090a0f14","hosts":["win-1","win-2"]}]}'
    wproxy/restarting: '{"version":1,"host":"win-1","revision":"07a3090a0f14","node":"win-1","uid":"7c0ffee0-0000-4000-8000-000000000005"}'
    wproxy/halts: '{"version":1,"halts":[{"revisions":["07a3090a0f14"],"host":"win-1","cause":"The Node is not Ready 1m after the restart: it is NotReady","since":"2030-01-07T12:01:05.055Z"}]}'
  spec:
    holderIdentity: run-1
    leaseDurationSeconds: 30
    acquireTime: 2030-01-07T12:00:01.240000Z
    renewTime: 2030-01-07T12:01:05.745000Z
    leaseTransitions: 0
hosts:
  win-1:
    boot: 3
    bootedWith: {}
    registry: {}
    ledger: '{"formatVersion":1,"owned":{"variables":[],"certificates":[]},"change":{"revision":"07a3090a0f14","at":"2030-01-07T12:00:02.425Z","boot":"2","needsRestart":true,"undone":true,"previous":{"variables":[{"name":"HTTP_PROXY","stored":null},{"name":"HTTPS_PROXY","stored":null},{"name":"NO_PROXY","stored":null}],"certificates":[],"overrides":[]},"previouslyOwned":{"variables":[],"certificates":[]}},"rollout":{"id":"2030-01-07T12:00:01.860Z","previous":{"variables":[{"name":"HTTP_PROXY","stored":null},{"name":"HTTPS_PROXY","stored":null},{"name":"NO_PROXY","stored":null}],"certificates":[],"overrides":[]},"previouslyOwned":{"variables":[],"certificates":[]}},"restarts":{"key":"07a3090a0f14/","count":1}}'
    cordoned: true
    annotations:
      wproxy/turn: '{"version":1,"host":"win-1","goal":"restore","phase":"restarting","owner":"run-1","since":"2030-01-07T12:00:01.865Z","revision":"07a3090a0f14","machine":"WIN-1/5f1c9a52-7d3e-4b60-9c41-000000000001","boot":"2","staleBootIds":["2"],"wasReady":true,"services":["kubelet","containerd","antrea-agent"],"stoppedServices":[],"cordoned":true,"holdsAutoscaler":true}'
      cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'
  win-2:
    boot: 1
    bootedWith: {}
    registry: {}
    ledger: null
    cordoned: false
    annotations: {}
