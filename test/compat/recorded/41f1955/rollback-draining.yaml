time: 2030-01-07T12:03:15.560Z
lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/progress: '{"version":1,"groups":[{"text":"rollback 999bc02c2117 toDo","hosts":"kcS5TdCEwoa9"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:01:39.980Z","revision":"999bc02c2117","hosts":["win-1","win-2"]}]}'
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA72ST0/jMBDFv8scKzf4T0Nbn3a1lz0taOkBqCLk2k5rkdiV7RRQ1e+OnFCgULoqgr3F8fO8mTe/6RqMAg6+sX0CCKSra2HTn/BgJSAIUfio1c8IHChmuI9JHw8nhHKMOcYZxvgaEGir9osIZ3lGSJ5Es4dXTl6L4Cxw21RVOq1MMOkMp6pkIyZLxoa41YWmSoXlQti5VqnJ9isAn67h1rTdarsCBFbUGjj8nkzOb87/nl1eAQIhY1dXqPR2pkvn9dZWlFF74LCIcclPTsJK8l6v92PunMr0vaiXleaM0BFs0MdWF//J68/ZcUaZrJoQtd9Wb9cUvUnJrdNLrYBP38uKFHrtVu11sdkU28R/ucZG4AzBwoWY8p/CnWnXSdAgRy8rIii1UqDungIaDNFg9F5QdKWeCtM0+TOO9EgcO9JYfhBHxgnLMNvFkR7CcTwezySmkhIy/Eocm6USUb9a3r/B+JAhq+9e9vcpYL+7m7cM0T0M0UTJAYZyfDRDbIch76pqJuTtYY46RPJdjjosnolhnyHGN9YaO98h5m0ueG8unUVjS2NNWKTZ8b7ZyaZ4BLD+GTTQBQAA"}'
    wproxy/turn-times: '{"version":1,"ms":[44910,47690,47700,47690]}'
    lock.wproxy/claim: 5c532048-ba61-4f24-af16-d5ba548e3503
    wproxy/halted: '{"version":1,"halts":[{"revisions":["999bc02c2117"],"host":"win-1","cause":"Rollback begun by run-3","since":"2030-01-07T12:03:14.905Z","by":"rollback"}],"resumed":""}'
    wproxy/halts: '{"version":1,"halts":[{"revisions":["999bc02c2117"],"host":"win-1","cause":"Rollback begun by run-3","since":"2030-01-07T12:03:14.905Z"}]}'
  spec:
    holderIdentity: run-3
    leaseDurationSeconds: 30
    acquireTime: 2030-01-07T12:03:14.285000Z
    renewTime: 2030-01-07T12:03:15.550000Z
    leaseTransitions: 2
hosts:
  win-1:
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
          "at": "2030-01-07T12:01:39.985Z",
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
    cordoned: true
    annotations:
      cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'
      wproxy/turn: '{"version":1,"host":"win-1","goal":"rollback","phase":"draining","owner":"run-3","since":"2030-01-07T12:03:15.540Z","revision":"999bc02c2117","machine":"WIN-1/5f1c9a52-7d3e-4b60-9c41-000000000001","boot":"3","staleBootIds":["3"],"wasReady":true,"hadNetwork":true,"readyDaemonSets":["default/node-agent"],"services":["kubelet","containerd","antrea-agent"],"stoppedServices":[],"cordoned":true,"holdsAutoscaler":true,"address":"127.0.0.2","provenElsewhere":false,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":null}}'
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
