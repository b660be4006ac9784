time: 2030-01-07T12:01:05.390Z
lease:
  annotations:
    lock.wproxy/format: '1'
    lock.wproxy/claim: c6df1cf5-b104-4dda-a78f-a0c19e6c6df9
    wproxy/progress: '{"version":1,"groups":[{"text":"sync 07a3090a0f14 toDo","hosts":"kcS5Td"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:00:01.870Z","revision":"07a3090a0f14","hosts":["win-1","win-2"]}]}'
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA71RTUvDQBD9L+9Ytu2kEap7Urx4skV7UEOQbXbSLCabsruJlpL/LkkMCOLBi8eZeV+8Sc4wGhKusfMIAlldVcr2G3+yGQR8UC6wvgmQWFFMc4rmtN5FK0kkiRZE9AIBtnoE2aYsBfanb5qOla/tdHLcGm/6GbRWMV2Rojy6GHC+KcNItMYe+jiFsgf2kMkZb2bIxbaFgFUVQ+Jut9u+bh82T88QUFkYdZXWENhzXjuebFUe2EGiCOEol0vfZnI2m13vlV7wh6qOJcs4Wl2iE787Pf6P1f3mbz6LrGx8YDepD+8IzvS9nXsma8jkJyztK6/qdjinXZdOfd/WjQ2QsUBR+9C3n+DdDM+MxOjd2NxY4wvWEDTs0nSEf5GjLv0Eg3tLxlwCAAA="}'
    wproxy/restarting: '{"version":1,"host":"win-1","revision":"07a3090a0f14","node":"win-1","uid":"7c0ffee0-0000-4000-8000-000000000005"}'
    wproxy/halted: '{"version":1,"halts":[{"revisions":["07a3090a0f14"],"host":"win-1","node":"win-1","cause":"The Node is not Ready 1m after the restart: it is NotReady","since":"2030-01-07T12:01:04.705Z"}],"resumed":""}'
    wproxy/halts: '{"version":1,"halts":[{"revisions":["07a3090a0f14"],"host":"win-1","cause":"The Node is not Ready 1m after the restart: it is NotReady","since":"2030-01-07T12:01:04.705Z"}]}'
  spec:
    holderIdentity: run-1
    leaseDurationSeconds: 30
    acquireTime: 2030-01-07T12:00:01.235000Z
    renewTime: 2030-01-07T12:01:05.085000Z
    leaseTransitions: 0
hosts:
  win-1:
    boot: 2
    bootedWith:
      HTTP_PROXY: http://svc:Planted7Heron@bad.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@bad.example:3128
      NO_PROXY: .cluster.example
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
      wproxy/turn: '{"version":1,"host":"win-1","goal":"restore","phase":"writing","owner":"run-1","since":"2030-01-07T12:00:01.870Z","revision":"07a3090a0f14","machine":"WIN-1/5f1c9a52-7d3e-4b60-9c41-000000000001","boot":"2","staleBootIds":["2"],"wasReady":true,"hadNetwork":true,"readyDaemonSets":["default/node-agent"],"services":["kubelet","containerd","antrea-agent"],"stoppedServices":[],"cordoned":true,"holdsAutoscaler":true,"address":"127.0.0.2","provenElsewhere":false,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":null}}'
  win-2:
    boot: 1
    bootedWith: {}
    registry: {}
    ledger: null
    cordoned: false
    annotations: {}
