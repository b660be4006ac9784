time: 2030-01-07T12:01:49.825Z
lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/progress: '{"version":1,"groups":[{"text":"sync 07a3090a0f14 failed","hosts":"kcS5Td"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:00:01.870Z","revision":"07a3090a0f14","hosts":["win-1","win-2"]}]}'
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA71SsW4bMQz9FYGjoXMo24EdTS26dHKC1EMb41DQJ7onRCcZJ55Tw/C/F7rUQIC0Q5eOpB7f43vU9gzegYV+iJUBDU3qOoqlk0+xAQ1ZqBd2HwUszHCOFZoKlxszs4gWcYqIT6CBo/szyNjF3XSFtwW0O71R6plyimDjEEKpjj77UgMuaY53SLg3ixGXh1CI9+QDO9DgWMgHsLBpWfUphDSIeqGsWgrCTpGoFx8ro1JU77bBxXSJt09WleF1cqx8VjGJemRyJ2U6RXvhXknh5tG9VV4Kap1kBJWYWoo/OIPdnuHZj3lxPIKGSB2Dhc+bzcP3h8f7r99AAzXy6oxcWX/H+9Tz1fioBhZakYO9ucnHxk4mkw87clP+Sd0hsJ2b2Qou+u9KX/6P1Pr+33SmTRiycH9lH7+J9L7kdi6T7MBu38PqcvQuHcfn+nKpr3l/SkMUsHMNbcpS0t/CeGnQRhtcaTgMUu2oeQY90xCT4yomqfrxanX9OvebxVzqX8iwQsb9AgAA"}'
    wproxy/halted: '{"version":1,"halts":[{"revisions":["07a3090a0f14"],"host":"win-1","node":"win-1","cause":"The Node is not Ready 1m after the restart: it is NotReady","since":"2030-01-07T12:01:04.705Z"}],"resumed":""}'
    wproxy/halts: '{"version":1,"halts":[{"revisions":["07a3090a0f14"],"host":"win-1","cause":"The Node is not Ready 1m after the restart: it is NotReady","since":"2030-01-07T12:01:04.705Z"}]}'
  spec:
    holderIdentity: ''
    leaseDurationSeconds: 1
    acquireTime: 2030-01-07T12:00:01.235000Z
    renewTime: 2030-01-07T12:01:49.815000Z
    leaseTransitions: 0
hosts:
  win-1:
    boot: 3
    bootedWith: {}
    registry: {}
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
          "revision": "07a3090a0f14",
          "at": "2030-01-07T12:00:02.065Z",
          "boot": "2",
          "needsRestart": true,
          "undone": true,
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
          "key": "07a3090a0f14/",
          "count": 1,
          "recent": [
            {
              "key": "07a3090a0f14/",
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
