lease:
  annotations:
    lock.wproxy/format: '1'
    lock.wproxy/claim: 933a1e12-1aac-47b7-8821-d47b00ec8e74
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:00:01.860Z","revision":"6df383cf3370","hosts":["win-1","win-2"]}]}'
  spec:
    holderIdentity: run-1
    leaseDurationSeconds: 30
    acquireTime: 2030-01-07T12:00:01.240000Z
    renewTime: 2030-01-07T12:00:01.865000Z
    leaseTransitions: 0
hosts:
  win-1:
    boot: 1
    bootedWith: {}
    registry: {}
    ledger: null
    cordoned: true
    annotations:
      wproxy/turn: '{"version":1,"host":"win-1","goal":"sync","phase":"draining","owner":"run-1","since":"2030-01-07T12:00:01.865Z","revision":"6df383cf3370","machine":"WIN-1/5f1c9a52-7d3e-4b60-9c41-000000000001","boot":"1","staleBootIds":["1"],"wasReady":true,"services":["kubelet","containerd","antrea-agent"],"stoppedServices":[],"cordoned":true,"holdsAutoscaler":true}'
      cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'
  win-2:
    boot: 1
    bootedWith: {}
    registry: {}
    ledger: null
    cordoned: false
    annotations: {}
