time: 2030-01-07T12:00:02.405Z
lease:
  annotations:
    lock.wproxy/format: '1'
    lock.wproxy/claim: ca1cd977-13d8-4f18-8da5-31d3d763e073
    wproxy/progress: '{"version":1,"groups":[{"text":"sync 6df383cf3370 toDo","hosts":"kcS5Td"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:00:01.870Z","revision":"6df383cf3370","hosts":["win-1","win-2"]}]}'
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA71Rz0vDMBT+X77jyLZ0BTdyUrx4ckN3UEuRrHldg20ykrQ6Rv93SWtBEA9ePL73vl98L7tAKwi41swTMBS2aaSJG382BRh8kC6QugkQWPGUz3ky5+t9shKcC84XnPMXMJBRI8i0dc1wOH/TdCS9NdPJUae9jjOuVJlu0qJM0zUfcL6tw0g02hxjnEqaI3mI7II3PeQi04HByIYgcLff7153D9unZzDIIoy6UikwHKi0jiZbWQZyEKhCOInl0neFmM1m10dr1YI+ZHOqSaTJaoOe/W71+E9e99u/GS2KuvWB3KQ+PCQ4HZu7RCYpiOwnLI+lN7Ybznnf51Pjt7Y1ASJlqKwPsf8M73p4Z8JG79aU2mhfkQLjwy7PR/gXOenzTx+EleZeAgAA"}'
    wproxy/restarting: '{"version":1,"host":"win-1","revision":"6df383cf3370","node":"win-1","uid":"7c0ffee0-0000-4000-8000-000000000005"}'
  spec:
    holderIdentity: run-1
    leaseDurationSeconds: 30
    acquireTime: 2030-01-07T12:00:01.235000Z
    renewTime: 2030-01-07T12:00:02.395000Z
    leaseTransitions: 0
hosts:
  win-1:
    boot: 1
    bootedWith: {}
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
    cordoned: true
    annotations:
      cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'
      wproxy/turn: '{"version":1,"host":"win-1","goal":"sync","phase":"restarting","owner":"run-1","since":"2030-01-07T12:00:01.870Z","revision":"6df383cf3370","machine":"WIN-1/5f1c9a52-7d3e-4b60-9c41-000000000001","boot":"1","staleBootIds":["1"],"wasReady":true,"hadNetwork":true,"readyDaemonSets":["default/node-agent"],"services":["kubelet","containerd","antrea-agent"],"stoppedServices":[],"cordoned":true,"holdsAutoscaler":true,"address":"127.0.0.2","provenElsewhere":false,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":null}}'
  win-2:
    boot: 1
    bootedWith: {}
    registry: {}
    ledger: null
    cordoned: false
    annotations: {}
