time: 2030-01-07T12:05:34.945Z
lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/progress: '{"version":1,"groups":[{"text":"rollback 999bc02c2117 done","hosts":"kcS5Td"},{"text":"rollback 999bc02c2117 toDo","hosts":"CEwoa9qXrP2s"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:02:25.520Z","revision":"999bc02c2117","hosts":["win-1","win-2","win-3"]}]}'
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA73UX2+bMBAA8K9S3WNkqP9ACX7atJc9rVWXh20Rmhz7aFDBRMakraJ898lEWZstSZVo2RvGx93p7iemK6gMSHC9jRgQ0G3TKBvedC9WA4HOK+fRfPQggVNBI8oimk0Yl5RKSmNK6Q8ggNbsD+KS0/gmTUPQ7OVNJYeqay1I29d1OC2rrgpnuDGlGAtdCpHRIa7r65BYz5V9QBOaHJ46kNMVPFZDt2iXQMCqBkHC58nk7ufd/e2370BAab/Jq0z4doZl63BbVpUeHUiYe7+Q19fdUsvRaPThoW1NjM+qWdQoBeNjWJPDpb7+p1pfbk8rFOu67zy6bfZhTd5VYXKr8CUakNO/w4ow9KZdDtfFel1sJ/6p7a0HKQjM286H+U/hqRrWyUiSktcVMRJaKcjmngNJMpKMDwYIIHm6N0OxqbWtHEbz2ys/0euGYpYe9ZrIJIkZ2/XKj3nN83ymKdecsexfeu0XRnl8s9335RxEZvHpdcFnib50N38i43uQ8WOGOJCUvocsPxmZ2EHm2rqeKf14HNrGkDgOLZUiiXNBd6CJc6AZLNG5QZpBr6oaJNyj0nM0V1HUqOfI4dBtd8Uup3HPUi/3f710N+dr3LXE1sUvPUmF7GIHAAA="}'
    wproxy/turn-times: '{"version":1,"ms":[44910,47690,44905,47700,47690,44905,47690]}'
    wproxy/halted: '{"version":1,"halts":[{"revisions":["999bc02c2117"],"host":"win-1","cause":"Rollback begun by run-3","since":"2030-01-07T12:04:45.985Z","by":"rollback"}],"resumed":""}'
    wproxy/halts: '{"version":1,"halts":[{"revisions":["999bc02c2117"],"host":"win-1","cause":"Rollback begun by run-3","since":"2030-01-07T12:04:45.985Z"}]}'
  spec:
    holderIdentity: ''
    leaseDurationSeconds: 1
    acquireTime: 2030-01-07T12:04:45.365000Z
    renewTime: 2030-01-07T12:05:34.935000Z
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
          "at": "2030-01-07T12:02:25.525Z",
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
          "id": "2030-01-07T12:02:25.520Z",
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
    cordoned: false
    annotations: {}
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
          "at": "2030-01-07T12:03:13.855Z",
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
          "id": "2030-01-07T12:02:25.520Z",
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
  win-3:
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
          "at": "2030-01-07T12:03:59.395Z",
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
          "id": "2030-01-07T12:02:25.520Z",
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
