lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:00:01.860Z","revision":"07a3090a0f14","hosts":["win-1","win-2"]}]}'
    wproxy/halts: '{"version":1,"halts":[{"revisions":["07a3090a0f14"],"host":"win-1","cause":"The Node is not Ready 1m after the restart: it is NotReady","since":"2030-01-07T12:01:05.055Z"}]}'
  spec:
    holderIdentity: ''
    leaseDurationSeconds: 1
    acquireTime: 2030-01-07T12:00:01.240000Z
    renewTime: 2030-01-07T12:01:49.955000Z
    leaseTransitions: 0
hosts:
  win-1:
    boot: 3
    bootedWith: {}
    registry: {}
    ledger: '{"formatVersion":1,"owned":{"variables":[],"certificates":[]},"change":{"revision":"07a3090a0f14","at":"2030-01-07T12:00:02.425Z","boot":"2","needsRestart":true,"undone":true,"previous":{"variables":[{"name":"HTTP_PROXY","stored":null},{"name":"HTTPS_PROXY","stored":null},{"name":"NO_PROXY","stored":null}],"certificates":[],"overrides":[]},"previouslyOwned":{"variables":[],"certificates":[]}},"rollout":{"id":"2030-01-07T12:00:01.860Z","previous":{"variables":[{"name":"HTTP_PROXY","stored":null},{"name":"HTTPS_PROXY","stored":null},{"name":"NO_PROXY","stored":null}],"certificates":[],"overrides":[]},"previouslyOwned":{"variables":[],"certificates":[]}},"restarts":{"key":"07a3090a0f14/","count":1}}'
    cordoned: false
    annotations: {}
  win-2:
    boot: 1
    bootedWith: {}
    registry: {}
    ledger: null
    cordoned: false
    annotations: {}
