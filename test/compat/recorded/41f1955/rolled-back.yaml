time: 2030-01-07T12:04:51.590Z
lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/progress: '{"version":1,"groups":[{"text":"rollback 999bc02c2117 done","hosts":"kcS5Td"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:01:39.980Z","revision":"999bc02c2117","hosts":["win-1","win-2"]}]}'
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA83UT0/CMBQA8O/yjqTM/mEOetJ48aRGOahkMaUtsri1ZO1QQ/juppuoKE4xYryt6+t7b32/bLSATAGHsjJdAgikLQphwhv3aCQgcF6UXqtDDxwoZriLSRcnQ0I5xhzjCGN8DQi0UZuDCGdxREgcgsaPbyqVWjhrgJsqz8NqnrksrGFfTVifyQljCa7jXJWHxHIqzK1Wocn6yQEfLeAuq7vVZg4IjCg0cDgeDs9uzs5PL68AgZC+yStUODvWE1vqVVkx8boEDlPvZ3xvz80l73Q6B7fWqkg/iGKWa84I7cMSfV7q4o9qnZxuVyiSeeW8LlfZ6zH5Mgs3twgntQI++hiWhksv7LzeTpfLdHXjR7YyHjhDMLXOh/sfwX1Wj5OgXoxeR0RQaCVFzT4F1EtQr/8xIG1SPSem4ctfONItOTbSWNzKkXHCIszWOdI2joPBYCwxlZSQ5Dc5VjMlvH4zvK9hfGrI6PvX+f0I7K67eW+IbjBEg5IWQzHe2hBbM1TaPB8LedfuqCEStzvq8ZhEcbLuiP1LRxvGsbsf3667+aajDUy2dpQ+Ae2TSKYcBwAA"}'
    wproxy/turn-times: '{"version":1,"ms":[44910,47690,47700,47690,47690,47690]}'
    wproxy/halted: '{"version":1,"halts":[{"revisions":["999bc02c2117"],"host":"win-1","cause":"Rolled back by run-3","since":"2030-01-07T12:04:51.570Z","by":"rollback"}],"resumed":""}'
    wproxy/halts: '{"version":1,"halts":[{"revisions":["999bc02c2117"],"host":"win-1","cause":"Rolled back by run-3","since":"2030-01-07T12:04:51.570Z"}]}'
  spec:
    holderIdentity: ''
    leaseDurationSeconds: 1
    acquireTime: 2030-01-07T12:03:14.285000Z
    renewTime: 2030-01-07T12:04:51.580000Z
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
    cordoned: false
    annotations: {}
  win-2:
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
          "at": "2030-01-07T12:02:28.315Z",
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
    cordoned: false
    annotations: {}
