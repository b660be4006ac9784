lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:01:36.590Z","revision":"999bc02c2117","hosts":["win-1","win-2"]}]}'
    wproxy/halts: '{"version":1,"halts":[{"revisions":["999bc02c2117"],"host":"win-1","cause":"Rolled back by run-3","since":"2030-01-07T12:03:12.125Z"}]}'
    wproxy/restarting: '{"version":1,"host":"win-1","revision":"999bc02c2117","node":"win-1","uid":"7c0ffee0-0000-4000-8000-000000000005"}'
  spec:
    holderIdentity: ''
    leaseDurationSeconds: 1
    acquireTime: 2030-01-07T12:03:12.120000Z
    renewTime: 2030-01-07T12:04:17.960000Z
    leaseTransitions: 2
hosts:
  win-1:
    boot: 4
    bootedWith:
      HTTP_PROXY: http://svc:Planted7Heron@good.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@good.example:3128
      NO_PROXY: .cluster.example
    registry:
      HTTP_PROXY: http://svc:Planted7Heron@good.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@good.example:3128
      NO_PROXY: .cluster.example
    ledger: '{"formatVersion":1,"owned":{"variables":[],"certificates":[]},"change":{"revision":"999bc02c2117","at":"2030-01-07T12:01:39.180Z","boot":"3","needsRestart":true,"undone":true,"previous":{"variables":[{"name":"HTTP_PROXY","stored":{"value":"http://svc:Planted7Heron@good.example:3128","kind":"String"}},{"name":"HTTPS_PROXY","stored":{"value":"http://svc:Planted7Heron@good.example:3128","kind":"String"}}],"certificates":[],"overrides":[]},"previouslyOwned":{"variables":[],"certificates":[]}},"rollout":{"id":"2030-01-07T12:01:36.590Z","previous":{"variables":[{"name":"HTTP_PROXY","stored":{"value":"http://svc:Planted7Heron@good.example:3128","kind":"String"}},{"name":"HTTPS_PROXY","stored":{"value":"http://svc:Planted7Heron@good.example:3128","kind":"String"}}],"certificates":[],"overrides":[]},"previouslyOwned":{"variables":[],"certificates":[]}},"restarts":{"key":"999bc02c2117/","count":1}}'
    cordoned: true
    annotations:
      wproxy/turn: '{"version":1,"host":"win-1","goal":"rollback","phase":"stuck","owner":"run-3","since":"2030-01-07T12:03:12.745Z","revision":"999bc02c2117","machine":"WIN-1/5f1c9a52-7d3e-4b60-9c41-000000000001","boot":"3","staleBootIds":["3"],"wasReady":true,"services":["kubelet","containerd","antrea-agent"],"stoppedServices":[],"cordoned":true,"holdsAutoscaler":true}'
      cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'
  win-2:
    boot: 3
    bootedWith:
      HTTP_PROXY: http://svc:Planted7Heron@newer.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@newer.example:3128
      NO_PROXY: .cluster.example
    registry:
      HTTP_PROXY: http://svc:Planted7Heron@newer.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@newer.example:3128
      NO_PROXY: .cluster.example
    ledger: '{"formatVersion":1,"owned":{"variables":[],"certificates":[]},"change":{"revision":"999bc02c2117","at":"2030-01-07T12:02:26.930Z","boot":"2","needsRestart":true,"undone":false,"previous":{"variables":[{"name":"HTTP_PROXY","stored":{"kind":"String","value":"http://svc:Planted7Heron@good.example:3128"}},{"name":"HTTPS_PROXY","stored":{"kind":"String","value":"http://svc:Planted7Heron@good.example:3128"}}],"certificates":[],"overrides":[]},"previouslyOwned":{"variables":[],"certificates":[]}},"rollout":{"id":"2030-01-07T12:01:36.590Z","previous":{"variables":[{"name":"HTTP_PROXY","stored":{"kind":"String","value":"http://svc:Planted7Heron@good.example:3128"}},{"name":"HTTPS_PROXY","stored":{"kind":"String","value":"http://svc:Planted7Heron@good.example:3128"}}],"certificates":[],"overrides":[]},"previouslyOwned":{"variables":[],"certificates":[]}},"restarts":{"key":"999bc02c2117/","count":1}}'
    cordoned: false
    annotations: {}
