time: 2030-01-07T12:03:18.850Z
lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/progress: '{"version":1,"groups":[{"text":"rollback 999bc02c2117 toDo","hosts":"kcS5TdCEwoa9"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:01:39.980Z","revision":"999bc02c2117","hosts":["win-1","win-2"]}]}'
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA73UX2/aMBAA8O9yj8ik/kMG+KnVXva0VisPW1E0GdsBq4mNbIe2Qnz3yUlpy0rZqErfkvhyd7n7KdM1GAUcfGP7BBBIV9fCpifhwUpAEKLwUauLCBwoZriPSR8PJ4RyjDnGGcb4BhBoq/YHEc7yjJA8Bc0eXlTyWgRngdumqtLdygST7uGLKtmIyZKxIW7jQlOlxHIh7Fyr1GR7FYBP13Br2m61XQECK2oNHL5NJle/r35c/vwFCISMXV6h0rszXTqvt2VFGbUHDosYl/zsLKwk7/V653PnVKbvRb2sNGeEjmCD3i51/Um1vl8eVyiTVROi9tvs7ZqiN2ly6/SmVsCnr8OKNPTardrjYrMpthP/6hobgTMECxdimv8U7ky7ToIGOXpeEUGplQJ15xTQYIgGo9cBRZfqMTFNX/7EkR7JsZPG8oMcGScsw2yXIz3EcTwezySmkhIy/EiOzVKJqF8s798w3jRk9d3z/t4F9tTd/G2I7jFEk5IDhnJ8tCG2Y8i7qpoJeXvYUUck33XUsXgSw94jxjfWGjs/nZg9gz/dL+7U3fyfmG74jS2NNWGRVOB9Ksim+APLXFbD6gYAAA=="}'
    wproxy/turn-times: '{"version":1,"ms":[44910,47690,47700,47690]}'
    lock.wproxy/claim: 43a3edd5-061a-4395-8cbe-fb319b477421
    wproxy/halted: '{"version":1,"halts":[{"revisions":["999bc02c2117"],"host":"win-1","cause":"Rollback begun by run-3","since":"2030-01-07T12:03:14.905Z","by":"rollback"}],"resumed":""}'
    wproxy/halts: '{"version":1,"halts":[{"revisions":["999bc02c2117"],"host":"win-1","cause":"Rollback begun by run-3","since":"2030-01-07T12:03:14.905Z"}]}'
    wproxy/restarting: '{"version":1,"host":"win-1","revision":"999bc02c2117","node":"win-1","uid":"7c0ffee0-0000-4000-8000-000000000005"}'
  spec:
    holderIdentity: run-3
    leaseDurationSeconds: 30
    acquireTime: 2030-01-07T12:03:14.285000Z
    renewTime: 2030-01-07T12:03:18.840000Z
    leaseTransitions: 2
hosts:
  win-1:
    boot: 3
    bootedWith:
      HTTP_PROXY: http://svc:Planted7Heron@newer.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@newer.example:3128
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
          "revision": "999bc02c2117",
          "at": "2030-01-07T12:01:39.985Z",
          "boot": "3",
          "needsRestart": true,
          "undone": true,
          "previous": {
            "variables": [
              {
                "name": "HTTP_PROXY",
                "stored": {
                  "value": "http://svc:Planted7Heron@good.example:3128",
                  "kind": "String"
                }
              },
              {
                "name": "HTTPS_PROXY",
                "stored": {
                  "value": "http://svc:Planted7Heron@good.example:3128",
                  "kind": "String"
                }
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
          "id": "2030-01-07T12:01:39.980Z",
          "previous": {
            "variables": [
              {
                "name": "HTTP_PROXY",
                "stored": {
                  "value": "http://svc:Planted7Heron@good.example:3128",
                  "kind": "String"
                }
              },
              {
                "name": "HTTPS_PROXY",
                "stored": {
                  "value": "http://svc:Planted7Heron@good.example:3128",
                  "kind": "String"
                }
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
          "key": "999bc02c2117/",
          "count": 1,
          "recent": [
            {
              "key": "6df383cf3370/",
              "inventory": "c400b5c78718"
            },
            {
              "key": "999bc02c2117/",
              "inventory": "c400b5c78718"
            }
          ]
        }
      }
    cordoned: true
    annotations:
      cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'
      wproxy/turn: '{"version":1,"host":"win-1","goal":"rollback","phase":"restarting","owner":"run-3","since":"2030-01-07T12:03:15.540Z","revision":"999bc02c2117","machine":"WIN-1/5f1c9a52-7d3e-4b60-9c41-000000000001","boot":"3","staleBootIds":["3"],"wasReady":true,"hadNetwork":true,"readyDaemonSets":["default/node-agent"],"services":["kubelet","containerd","antrea-agent"],"stoppedServices":[],"cordoned":true,"holdsAutoscaler":true,"address":"127.0.0.2","provenElsewhere":false,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":null}}'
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
          "revision": "999bc02c2117",
          "at": "2030-01-07T12:02:28.315Z",
          "boot": "2",
          "needsRestart": true,
          "undone": false,
          "previous": {
            "variables": [
              {
                "name": "HTTP_PROXY",
                "stored": {
                  "kind": "String",
                  "value": "http://svc:Planted7Heron@good.example:3128"
                }
              },
              {
                "name": "HTTPS_PROXY",
                "stored": {
                  "kind": "String",
                  "value": "http://svc:Planted7Heron@good.example:3128"
                }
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
          "id": "2030-01-07T12:01:39.980Z",
          "previous": {
            "variables": [
              {
                "name": "HTTP_PROXY",
                "stored": {
                  "kind": "String",
                  "value": "http://svc:Planted7Heron@good.example:3128"
                }
              },
              {
                "name": "HTTPS_PROXY",
                "stored": {
                  "kind": "String",
                  "value": "http://svc:Planted7Heron@good.example:3128"
                }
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
          "key": "999bc02c2117/",
          "count": 1,
          "recent": [
            {
              "key": "6df383cf3370/",
              "inventory": "c400b5c78718"
            },
            {
              "key": "999bc02c2117/",
              "inventory": "c400b5c78718"
            }
          ]
        }
      }
    cordoned: false
    annotations: {}
