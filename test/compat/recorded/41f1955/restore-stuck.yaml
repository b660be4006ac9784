time: 2030-01-07T12:02:57.755Z
lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/progress: '{"version":1,"groups":[{"text":"sync 07a3090a0f14 failed","hosts":"kcS5Td"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:00:01.870Z","revision":"07a3090a0f14","hosts":["win-1","win-2"]}]}'
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA72SMW/bMBCF/wpxo0EppJRUDacWXTo5QeqhjSEUtHiuiFCkQZ6cGob/e0Emboo2Hbp0JPXe96h3tz6CNaAgzr6SwGEI06R9vkkHPwCHRDoSmvcEChrRikrISnQr2SghlBC1EOIeOKA3r4saJbq6a6+yaHP4JSmiTsGD8rNz+bS3yeYziE634lposZWXRZdml8FbbR0a4GCQtHWgYDUii8G5MBN71ImN2hEapok9Wl9JFjz77TVSicu6E1f3imXzMhhkNjEfiN2hNgcmJ6a3hJFRZmP5e8UsZdUyUBHVz/gcmZ27mdhGDw9PzDEkOjPz7QvSUnpBZukQvMeBbPCFFTEh5RmM2n/DBGp9hAdbhoF+Dxy8nhAUfFytbr/e3t18/gIcdPGDAm1yNxvchojnVksuKBiJduriIu0HtVgs3m20qfG7nnYOVSubt3Dif0/69H+iljf/llMPbk6E8UwvO0jR5t6O2YkG1PpPWZ83agr78rk/nfpz3x/C7AlUyyFPMLe/hjJn4JLL5g3/uYANBx8MVj5QFfNCQN8/uZ4Z8tT/AGySOMFYAwAA"}'
    wproxy/restarting: '{"version":1,"host":"win-1","revision":"07a3090a0f14","node":"win-1","uid":"7c0ffee0-0000-4000-8000-000000000005"}'
    wproxy/halted: '{"version":1,"halts":[{"revisions":["07a3090a0f14"],"host":"win-1","node":"win-1","cause":"The Node is not Ready 1m after the restart: it is NotReady","since":"2030-01-07T12:01:04.705Z"}],"resumed":""}'
    wproxy/halts: '{"version":1,"halts":[{"revisions":["07a3090a0f14"],"host":"win-1","cause":"The Node is not Ready 1m after the restart: it is NotReady","since":"2030-01-07T12:01:04.705Z"}]}'
  spec:
    holderIdentity: ''
    leaseDurationSeconds: 1
    acquireTime: 2030-01-07T12:00:01.235000Z
    renewTime: 2030-01-07T12:02:07.745000Z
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
    cordoned: true
    annotations:
      cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'
      wproxy/turn: '{"version":1,"host":"win-1","goal":"restore","phase":"stuck","owner":"run-1","since":"2030-01-07T12:00:01.870Z","revision":"07a3090a0f14","machine":"WIN-1/5f1c9a52-7d3e-4b60-9c41-000000000001","boot":"2","staleBootIds":["2"],"wasReady":true,"hadNetwork":true,"readyDaemonSets":["default/node-agent"],"services":["kubelet","containerd","antrea-agent"],"stoppedServices":[],"cordoned":true,"holdsAutoscaler":true,"address":"127.0.0.2","provenElsewhere":false,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":null}}'
  win-2:
    boot: 1
    bootedWith: {}
    registry: {}
    ledger: null
    cordoned: false
    annotations: {}
