time: 2030-01-07T12:05:11.190Z
lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/progress: '{"version":1,"groups":[{"text":"rollback 999bc02c2117 failed","hosts":"kcS5Td"},{"text":"rollback 999bc02c2117 toDo","hosts":"CEwoa9"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:01:39.980Z","revision":"999bc02c2117","hosts":["win-1","win-2"]}]}'
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA72US28bIRSF/wq6ywhPeHj8YNWqm66aqPWijTWqMOB4lBmwBsZuZPm/VzBxEieOW0d1d8NwuPdwzyemGyg1CGha26OAQbm6ljb+8fdWAQYfZBOM/hhAACOc9AjtkeGEMkGIICQjhNwABmP1YREVPM8ozaNodv+sU2OkdxaEbasqrlalL+MaBnrOR1zNOR+SpPNtFQurhbS3RkeT6cuDmG7grkxujV0BBitrAwI+TybXP6+/Xn3/ARikCl1dqePZmZm7xuzaynkwDQhYhLAUl5d+pcTFxcWHW+d0Zn7JelkZwSkbwRa/3erbf+r15eq0RpmqWh9Ms6ueYgpNGSe3iSeNBjF9LSvi0Gu3StvFdlvsJv7JtTaA4BgWzoc4/ymsyxQnxf0cP0VEcbRS4G6fAe4PcX/0WlB0pR4Ks3jzRxzZiTh2pPH8KI5cUJ4Rvo8jO4bjeDyeKcIUo3T4L3Fsl1oG8yy8P4PxJkPWrJ/yexew53bzkiF2gCEWKTnCUE5OZojvMdS4qppJdXecow6R/DhHfcFoRodkjyP+Ho7msqwSRtoEWVYgYLIwKFp1bUBr6dFCVsFoJANKg0LOooNucnIjUDwcx4FKj6wLKN4X0RqlrFAZPGpMunwnVc5akyBIrRrjTTgf0gfION8bfG43f4f0YIAfI6adomdd6CUOX7BLt8Vv4KPwgJAHAAA="}'
    wproxy/turn-times: '{"version":1,"ms":[44910,47690,47700,47690]}'
    wproxy/halted: '{"version":1,"halts":[{"revisions":["999bc02c2117"],"host":"win-1","cause":"Rollback begun by run-3","since":"2030-01-07T12:03:14.905Z","by":"rollback"},{"revisions":["999bc02c2117"],"host":"win-1","node":"win-1","cause":"The host is not back 1m after its restart: The connection was reset","since":"2030-01-07T12:04:21.150Z"}],"resumed":""}'
    wproxy/halts: '{"version":1,"halts":[{"revisions":["999bc02c2117"],"host":"win-1","cause":"Rollback begun by run-3","since":"2030-01-07T12:03:14.905Z"},{"revisions":["999bc02c2117"],"host":"win-1","cause":"The host is not back 1m after its restart: The connection was reset","since":"2030-01-07T12:04:21.150Z"}]}'
    wproxy/restarting: '{"version":1,"host":"win-1","revision":"999bc02c2117","node":"win-1","uid":"7c0ffee0-0000-4000-8000-000000000005"}'
  spec:
    holderIdentity: ''
    leaseDurationSeconds: 1
    acquireTime: 2030-01-07T12:03:14.285000Z
    renewTime: 2030-01-07T12:04:21.180000Z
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
      wproxy/turn: '{"version":1,"host":"win-1","goal":"rollback","phase":"stuck","owner":"run-3","since":"2030-01-07T12:03:15.540Z","revision":"999bc02c2117","machine":"WIN-1/5f1c9a52-7d3e-4b60-9c41-000000000001","boot":"3","staleBootIds":["3"],"wasReady":true,"hadNetwork":true,"readyDaemonSets":["default/node-agent"],"services":["kubelet","containerd","antrea-agent"],"stoppedServices":[],"cordoned":true,"holdsAutoscaler":true,"address":"127.0.0.2","provenElsewhere":false,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":null}}'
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
