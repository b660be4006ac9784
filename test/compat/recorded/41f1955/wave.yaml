time: 2030-01-07T12:01:39.530Z
lease:
  annotations:
    lock.wproxy/format: '1'
    lock.wproxy/claim: 4940af29-6aa6-455f-a243-cc19813d3a21
    wproxy/progress: '{"version":1,"groups":[{"text":"sync 6df383cf3370 done","hosts":"kcS5Td"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:00:01.875Z","revision":"6df383cf3370","hosts":["win-1","win-2","win-3","win-4"]}]}'
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA72RzU7DMBCE32WOlds6P9DKJxAXTrSCHoAqQm7sNBaJXdlOoKry7sgJkUAIEBeOu/vtzmh2e4ISYLCNnkYgyE1dcx067qhzEDjPrZfi0oMhpgmd0mhKF5soZpQySmeU0kcQSC0GSDdVRbA7frhpJXdGjyMrW+VUqHEuimSZ5EWSLGjPuabyw6JWeh/slFzvpQPbnvCsel9StyDQvJZguN5s1k/r29X9Awh47oe7XAgQ7GRhrBxleeGlBUPp/YHN567N2WQyudgbI2byldeHSrIkipfoyPdSd/+kdbP6m9AsrxrnpR2v9w/xVoXkTmFTCrDtVywLodem7cdZ12Vj4lem0R4sISiN8yH/LV5U/86IpGcjJkIZrGRkmMcg6YIM5hpdKK1cGSj6iUpA0uWvVPozlQ3e3p2mXfYG/Rro08sCAAA="}'
    wproxy/turn-times: '{"version":1,"ms":[44910]}'
    wproxy/restarting: '{"version":2,"restarts":[{"host":"win-2","revision":"6df383cf3370","node":"win-2","uid":"7c0ffee0-0000-4000-8000-000000000006"},{"host":"win-3","revision":"6df383cf3370","node":"win-3","uid":"7c0ffee0-0000-4000-8000-000000000007"},{"host":"win-4","revision":"6df383cf3370","node":"win-4","uid":"7c0ffee0-0000-4000-8000-000000000008"}]}'
  spec:
    holderIdentity: run-1
    leaseDurationSeconds: 30
    acquireTime: 2030-01-07T12:00:01.235000Z
    renewTime: 2030-01-07T12:00:49.220000Z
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
    ledger: |-
      {
        "formatVersion": 1,
        "owned": {
          "variables": [],
          "certificates": [],
          "intermediates": [],
          "winhttp": []
        },
        "change": {
          "revision": "6df383cf3370",
          "at": "2030-01-07T12:00:02.070Z",
          "boot": "1",
          "needsRestart": true,
          "undone": false,
          "previous": {
            "variables": [
              {
                "name": "HTTP_PROXY",
                "stored": null
              },
              {
                "name": "HTTPS_PROXY",
                "stored": null
              },
              {
                "name": "NO_PROXY",
                "stored": null
              }
            ],
            "certificates": [],
            "intermediates": [],
            "winhttp": [],
            "overrides": []
          },
          "previouslyOwned": {
            "variables": [],
            "certificates": [],
            "intermediates": [],
            "winhttp": []
          }
        },
        "rollout": {
          "id": "2030-01-07T12:00:01.875Z",
          "previous": {
            "variables": [
              {
                "name": "HTTP_PROXY",
                "stored": null
              },
              {
                "name": "HTTPS_PROXY",
                "stored": null
              },
              {
                "name": "NO_PROXY",
                "stored": null
              }
            ],
            "certificates": [],
            "intermediates": [],
            "winhttp": [],
            "overrides": []
          },
          "previouslyOwned": {
            "variables": [],
            "certificates": [],
            "intermediates": [],
            "winhttp": []
          }
        },
        "restarts": {
          "key": "6df383cf3370/",
          "count": 1,
          "recent": [
            {
              "key": "6df383cf3370/",
              "inventory": "c400b5c78718"
            }
          ]
        }
      }
    cordoned: false
    annotations: {}
  win-2:
    boot: 2
    bootedWith:
      HTTP_PROXY: http://svc:Planted7Heron@good.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@good.example:3128
      NO_PROXY: .cluster.example
    registry:
      HTTP_PROXY: http://svc:Planted7Heron@good.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@good.example:3128
      NO_PROXY: .cluster.example
    ledger: |-
      {
        "formatVersion": 1,
        "owned": {
          "variables": [],
          "certificates": [],
          "intermediates": [],
          "winhttp": []
        },
        "change": {
          "revision": "6df383cf3370",
          "at": "2030-01-07T12:00:47.615Z",
          "boot": "1",
          "needsRestart": true,
          "undone": false,
          "previous": {
            "variables": [
              {
                "name": "HTTP_PROXY",
                "stored": null
              },
              {
                "name": "HTTPS_PROXY",
                "stored": null
              },
              {
                "name": "NO_PROXY",
                "stored": null
              }
            ],
            "certificates": [],
            "intermediates": [],
            "winhttp": [],
            "overrides": []
          },
          "previouslyOwned": {
            "variables": [],
            "certificates": [],
            "intermediates": [],
            "winhttp": []
          }
        },
        "rollout": {
          "id": "2030-01-07T12:00:01.875Z",
          "previous": {
            "variables": [
              {
                "name": "HTTP_PROXY",
                "stored": null
              },
              {
                "name": "HTTPS_PROXY",
                "stored": null
              },
              {
                "name": "NO_PROXY",
                "stored": null
              }
            ],
            "certificates": [],
            "intermediates": [],
            "winhttp": [],
            "overrides": []
          },
          "previouslyOwned": {
            "variables": [],
            "certificates": [],
            "intermediates": [],
            "winhttp": []
          }
        },
        "restarts": {
          "key": "6df383cf3370/",
          "count": 1,
          "recent": [
            {
              "key": "6df383cf3370/",
              "inventory": "c400b5c78718"
            }
          ]
        }
      }
    cordoned: true
    annotations:
      cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'
      wproxy/turn: '{"version":1,"host":"win-2","goal":"sync","phase":"restarting","owner":"run-1","since":"2030-01-07T12:00:47.425Z","revision":"6df383cf3370","machine":"WIN-2/5f1c9a52-7d3e-4b60-9c41-000000000002","boot":"1","staleBootIds":["1"],"wasReady":true,"hadNetwork":true,"readyDaemonSets":["default/node-agent"],"services":["kubelet","containerd","antrea-agent"],"stoppedServices":[],"cordoned":true,"holdsAutoscaler":true,"address":"127.0.0.3","provenElsewhere":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":null}}'
  win-3:
    boot: 2
    bootedWith:
      HTTP_PROXY: http://svc:Planted7Heron@good.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@good.example:3128
      NO_PROXY: .cluster.example
    registry:
      HTTP_PROXY: http://svc:Planted7Heron@good.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@good.example:3128
      NO_PROXY: .cluster.example
    ledger: |-
      {
        "formatVersion": 1,
        "owned": {
          "variables": [],
          "certificates": [],
          "intermediates": [],
          "winhttp": []
        },
        "change": {
          "revision": "6df383cf3370",
          "at": "2030-01-07T12:00:48.255Z",
          "boot": "1",
          "needsRestart": true,
          "undone": false,
          "previous": {
            "variables": [
              {
                "name": "HTTP_PROXY",
                "stored": null
              },
              {
                "name": "HTTPS_PROXY",
                "stored": null
              },
              {
                "name": "NO_PROXY",
                "stored": null
              }
            ],
            "certificates": [],
            "intermediates": [],
            "winhttp": [],
            "overrides": []
          },
          "previouslyOwned": {
            "variables": [],
            "certificates": [],
            "intermediates": [],
            "winhttp": []
          }
        },
        "rollout": {
          "id": "2030-01-07T12:00:01.875Z",
          "previous": {
            "variables": [
              {
                "name": "HTTP_PROXY",
                "stored": null
              },
              {
                "name": "HTTPS_PROXY",
                "stored": null
              },
              {
                "name": "NO_PROXY",
                "stored": null
              }
            ],
            "certificates": [],
            "intermediates": [],
            "winhttp": [],
            "overrides": []
          },
          "previouslyOwned": {
            "variables": [],
            "certificates": [],
            "intermediates": [],
            "winhttp": []
          }
        },
        "restarts": {
          "key": "6df383cf3370/",
          "count": 1,
          "recent": [
            {
              "key": "6df383cf3370/",
              "inventory": "c400b5c78718"
            }
          ]
        }
      }
    cordoned: true
    annotations:
      cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'
      wproxy/turn: '{"version":1,"host":"win-3","goal":"sync","phase":"restarting","owner":"run-1","since":"2030-01-07T12:00:48.065Z","revision":"6df383cf3370","machine":"WIN-3/5f1c9a52-7d3e-4b60-9c41-000000000003","boot":"1","staleBootIds":["1"],"wasReady":true,"hadNetwork":true,"readyDaemonSets":["default/node-agent"],"services":["kubelet","containerd","antrea-agent"],"stoppedServices":[],"cordoned":true,"holdsAutoscaler":true,"address":"127.0.0.4","provenElsewhere":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":null}}'
  win-4:
    boot: 2
    bootedWith:
      HTTP_PROXY: http://svc:Planted7Heron@good.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@good.example:3128
      NO_PROXY: .cluster.example
    registry:
      HTTP_PROXY: http://svc:Planted7Heron@good.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@good.example:3128
      NO_PROXY: .cluster.example
    ledger: |-
      {
        "formatVersion": 1,
        "owned": {
          "variables": [],
          "certificates": [],
          "intermediates": [],
          "winhttp": []
        },
        "change": {
          "revision": "6df383cf3370",
          "at": "2030-01-07T12:00:48.895Z",
          "boot": "1",
          "needsRestart": true,
          "undone": false,
          "previous": {
            "variables": [
              {
                "name": "HTTP_PROXY",
                "stored": null
              },
              {
                "name": "HTTPS_PROXY",
                "stored": null
              },
              {
                "name": "NO_PROXY",
                "stored": null
              }
            ],
            "certificates": [],
            "intermediates": [],
            "winhttp": [],
            "overrides": []
          },
          "previouslyOwned": {
            "variables": [],
            "certificates": [],
            "intermediates": [],
            "winhttp": []
          }
        },
        "rollout": {
          "id": "2030-01-07T12:00:01.875Z",
          "previous": {
            "variables": [
              {
                "name": "HTTP_PROXY",
                "stored": null
              },
              {
                "name": "HTTPS_PROXY",
                "stored": null
              },
              {
                "name": "NO_PROXY",
                "stored": null
              }
            ],
            "certificates": [],
            "intermediates": [],
            "winhttp": [],
            "overrides": []
          },
          "previouslyOwned": {
            "variables": [],
            "certificates": [],
            "intermediates": [],
            "winhttp": []
          }
        },
        "restarts": {
          "key": "6df383cf3370/",
          "count": 1,
          "recent": [
            {
              "key": "6df383cf3370/",
              "inventory": "c400b5c78718"
            }
          ]
        }
      }
    cordoned: true
    annotations:
      cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'
      wproxy/turn: '{"version":1,"host":"win-4","goal":"sync","phase":"restarting","owner":"run-1","since":"2030-01-07T12:00:48.705Z","revision":"6df383cf3370","machine":"WIN-4/5f1c9a52-7d3e-4b60-9c41-000000000004","boot":"1","staleBootIds":["1"],"wasReady":true,"hadNetwork":true,"readyDaemonSets":["default/node-agent"],"services":["kubelet","containerd","antrea-agent"],"stoppedServices":[],"cordoned":true,"holdsAutoscaler":true,"address":"127.0.0.5","provenElsewhere":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":null}}'
