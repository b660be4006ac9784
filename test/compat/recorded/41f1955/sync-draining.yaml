time: 2030-01-07T12:00:01.895Z
lease:
  annotations:
    lock.wproxy/format: '1'
    lock.wproxy/claim: 8a98e16b-ca4f-482c-b212-ebbce120feb6
    wproxy/progress: '{"version":1,"groups":[{"text":"sync 6df383cf3370 toDo","hosts":"kcS5Td"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:00:01.870Z","revision":"6df383cf3370","hosts":["win-1","win-2"]}]}'
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA02OwQqDMBBE/2XOsWwaqCW30l/oqZKDNVEDugGTtEjpvxe1Qo8z82Znqze8hcaUuZAQaMI41rw4ceYGAjHVU3L2kqBxJEUFyYLKmzxqIk10IKI7BBzbDeI8DAKP+e/m5OoYeI8m9/TRLxon26qzalqlSlq5mIe0Fdlzt7zT19y5CF2ZXVxD5gRNAn2IaYkqvPy6JMU2kbn17GPvLAStnjEb/ivLj/kCul1HAPkAAAA="}'
  spec:
    holderIdentity: run-1
    leaseDurationSeconds: 30
    acquireTime: 2030-01-07T12:00:01.235000Z
    renewTime: 2030-01-07T12:00:01.885000Z
    leaseTransitions: 0
hosts:
  win-1:
    boot: 1
    bootedWith: {}
    registry: {}
    ledger: null
    cordoned: true
    annotations:
      cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'
      wproxy/turn: '{"version":1,"host":"win-1","goal":"sync","phase":"draining","owner":"run-1","since":"2030-01-07T12:00:01.870Z","revision":"6df383cf3370","machine":"WIN-1/5f1c9a52-7d3e-4b60-9c41-000000000001","boot":"1","staleBootIds":["1"],"wasReady":true,"hadNetwork":true,"readyDaemonSets":["default/node-agent"],"services":["kubelet","containerd","antrea-agent"],"stoppedServices":[],"cordoned":true,"holdsAutoscaler":true,"address":"127.0.0.2","provenElsewhere":false,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":null}}'
  win-2:
    boot: 1
    bootedWith: {}
    registry: {}
    ledger: null
    cordoned: false
    annotations: {}
