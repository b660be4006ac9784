time: 2030-01-07T12:01:49.860Z
lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/progress: '{"version":1,"groups":[{"text":"sync 07a3090a0f14 failed","hosts":"kcS5Td"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:00:01.870Z","revision":"07a3090a0f14","hosts":["win-1","win-2"]}]}'
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA72SQW/bMAyF/4rAYyCnlJMgqU4bdtlhSIsuh62BMSgWswi1pcCi0wVB/vsgu2mXdS06YNiR9iOp9/gtD+AsaGhanymQUIa6Nj59iXtfgoTIpmGy7xk05DjCDFWG04XKNaJGHCLiLUggb/8sUnp8OZzhJIlW+182NWRi8KB9W1Wp2rnoUg04NSO8RINrNe50sa3S4LVxFVmQYImNq0DDYkOiCVUVWhb3JoqNqZisMCzunc+UCF48ew2Oh1Oc3GqRmufBknBR+MDihozdC1ULs2ZqBKfZ1LnXwnFSzQN3ohTTxvjvFEEvD3DnurzI70CCNzWBho+LxfW365urL19Bgim5d2Zsev6K1qGhk/FuG2jYMG/1xUXclXowGLxbGTukH6beVqRHKp/BUb686fP/WTW/+rs9w7JqI1Nzmt5hwo1LuR1SJ1nQy+eyIh29Drvud3E8Fqe8P4TWM+iRhE2InNJfQndpkEoqnEnYtpytTHkHMpfgg6XMB86a7mpF0fc9TFHJ5iP7+Rn7ibmaXqe/B3vyFvp70SP9+Sv0n+oH5nvfZ9B/cmsm+8/4/T1cfAr3PC88Fj8BLzxtAS0EAAA="}'
    wproxy/resumes: '{"version":1,"groups":[{"text":"+2030-01-07T12:01:49.840Z","hosts":"kcS5TdCEwoa9"}]}'
  spec:
    holderIdentity: ''
    leaseDurationSeconds: 1
    acquireTime: 2030-01-07T12:01:49.830000Z
    renewTime: 2030-01-07T12:01:49.850000Z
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
