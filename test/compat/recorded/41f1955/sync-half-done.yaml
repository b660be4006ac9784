time: 2030-01-07T12:03:59.205Z
lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/progress: '{"version":1,"groups":[{"text":"sync 999bc02c2117 done","hosts":"kcS5TdCEwoa9"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:02:25.520Z","revision":"999bc02c2117","hosts":["win-1","win-2","win-3"]}]}'
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA72SX0/bMBTFvwq6j5UT/KchjZ827WVPgKAP26oIufYNjZY4le0UUNXvPjlVRxltEUjsLY6P7zk69zdbQ21AguttwoCA7tpW2fjHP1kNBHxQLqD5GkACp4ImlCU0nzIuKZWUppTSX0AArTks4pLT9CLLomj+tOfkUPnOgrR908TTqvZ1PMOFqcRE6EqInA463zdxsF4oe48mhhy+PMjZGn7XQ1q0KyBgVYsg4ft0en13fXP14ycQUDps5yoT386x6hzubFUV0IGERQhLeX7uV1qORqMv911nUnxU7bJBKRifwIYct7r9T16XV+8zSnXT+4BuN31YU3B1bG4dX6IBOXstK2PpbbcarsvNptw1/q3rbQApCCw6H2L/M3ioh3UyMs7I84oYiVFKsr3nQMY5GU+OCgSQIjs4odx67ZxjNX955e/kdYtinp3kVcisSFlBX/DKT/FaFMVcU645Y/k+rwYrdG4A1mBQdQMSblDpBZqzJGnVY+JwSOvP+Ieh7pdGBdxD4G28jpJo8eGZgg9h/9lp/iWRHyCRnwKNA8noQcFL0Pim/APGDmhdGgUAAA=="}'
    wproxy/turn-times: '{"version":1,"ms":[44910,47690,44905,47700,47690]}'
  spec:
    holderIdentity: ''
    leaseDurationSeconds: 1
    acquireTime: 2030-01-07T12:02:21.910000Z
    renewTime: 2030-01-07T12:03:59.195000Z
    leaseTransitions: 1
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
          "at": "2030-01-07T12:02:25.525Z",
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
          "at": "2030-01-07T12:01:35.935Z",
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
          "id": "2030-01-07T12:00:01.870Z",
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
