time: 2030-01-07T12:01:49.855Z
lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/progress: '{"version":1,"groups":[{"text":"sync 07a3090a0f14 failed","hosts":"kcS5Td"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:00:01.870Z","revision":"07a3090a0f14","hosts":["win-1","win-2"]}]}'
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA72SQY/TMBCF/4o1x8rJjtNU7foE4sIBdVdLD7BVhNx4Sq1N7CqedKmq/nfkdAuUhRVIiOMkb2b83nzLAzgLGrreZwok1KFtjU9f4t7XICGy6ZjsawYNBY4xQ5XhdKEKjagRc0S8Bwnk7a9FSpfX+QwnSbTa/7CpIxODB+37pknVzkWXasCpGeM1GlyrctDFvkmD18Y1ZEGCJTauAQ2LDYkuNE3oWTyaKDamYbLCsHh0PlMiePHsNVjmU5zca5Ga58GScFH4wOKOjN0L1QqzZuoEp9k0uNfCcVLNAw+iFNPG+M8UQS8P8OCGvMjvQII3LYGGt4vF7afbu5sPH0GCqfnkzNj0/BWtQ0dn48M20LBh3uqrq7ir9Wg0erUyNqcvpt02pMeqmMFR/n7T+/+zan7zd3vyuukjU3eePmDCnUu5HVInWdDL57IqHb0Nu+F3dTxW57zfhN4z6LGETYic0l/CcGmQSiqcSdj2nK1M/QCykOCDpcwHzrrhalV16nuaopLNb+wXF+wn5lp6mf4T2OXkD+gvL+kvXqD/XD8xf/J9Af07t2ay/4zfn8PF7+Fe5oXH6iv8JnQkLQQAAA=="}'
    wproxy/resumed: 2030-01-07T12:01:49.835Z
  spec:
    holderIdentity: ''
    leaseDurationSeconds: 1
    acquireTime: 2030-01-07T12:01:49.830000Z
    renewTime: 2030-01-07T12:01:49.845000Z
    leaseTransitions: 1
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
