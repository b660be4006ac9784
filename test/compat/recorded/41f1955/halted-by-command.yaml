time: 2030-01-07T12:00:47.445Z
lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/progress: '{"version":1,"groups":[{"text":"sync 6df383cf3370 done","hosts":"kcS5Td"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:00:01.870Z","revision":"6df383cf3370","hosts":["win-1","win-2"]}]}'
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA71SwU7CQBT8FTJHssVtC2L2pPHiSYxyUEljlu6rbWy3ZHeLIOHfzRZB0Bjx4vHtznvzZt5MVigUBEyjgxAMaV1VUvsXu9QpGKyTxpG6cBCIeMwDHgZ8OA4jwbngvMc5fwQDafUTqD/s9fnAg6bLPSZD0tYaQjdl6at5YQtf41Rl8VmcZnE85C3ONqUfrCgjY0iBQZGTRQmBW5JpTqoTBJVcBIbabW2nVZJL/UwWYrLCS9FKIj0Hg5YVQeBqPL55urkd3T+AQaZuQy6Vnz+lrDa03U1mjgwEcudm4uTEzlPR7XbPn+ta9Wghq1lJIg6jM6zZz1R3/8R1PfobUS8tG+vIbKe3t3Sm8M6tfCcpiMl3WOIvU9Xz9jtZr5Ot45d1ox1EzJDX1nn/J3gt2puHrD/YwpQv/SpJskF+9IVe2C6S0UEkc1m63yLp0xYfE8kNaBfJaC+SHyt2MkP0RjgqnTtVe8H76gn/9ORQNF8n78CzygWJAwAA"}'
    wproxy/turn-times: '{"version":1,"ms":[44910]}'
    wproxy/halted: '{"version":1,"halts":[{"revisions":["6df383cf3370"],"host":"*","cause":"Halted by run-2: change freeze","since":"2030-01-07T12:00:47.420Z","by":"halt"}],"resumed":""}'
    wproxy/halts: '{"version":1,"halts":[{"revisions":["6df383cf3370"],"host":"*","cause":"Halted by run-2: change freeze","since":"2030-01-07T12:00:47.420Z"}]}'
  spec:
    holderIdentity: ''
    leaseDurationSeconds: 1
    acquireTime: 2030-01-07T12:00:01.235000Z
    renewTime: 2030-01-07T12:00:47.410000Z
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
          "at": "2030-01-07T12:00:02.065Z",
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
  win-2:
    boot: 1
    bootedWith: {}
    registry: {}
    ledger: null
    cordoned: false
    annotations: {}
