time: 2030-01-07T12:01:54.745Z
lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/progress: '{"version":1,"groups":[{"text":"sync 6df383cf3370 failed","hosts":"kcS5Td"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:00:01.870Z","revision":"6df383cf3370","hosts":["win-1","win-2"]}]}'
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA71SwW4TMRD9FWuOkTe1s7SpfGrFhROtIAdotELOerZr1Tuu7NmUKsq/IzsEIVEOXDjO+M17nvdmewDvwECaqdEgoY/TZKl08iv1ICGzTYzulsHASrWqUbpR641eGaWMUkul1ANIQHJvg7RR75br1WUB7V5/U0pocyQwNIdQqr3PvtRw5Yb2uu2Htl2ristzKMSD9QEdSHDI1gcwsBlRpBhCnFm82CxGGxidsCxePDVaRBJv/kZdPhhRhseYWfgsKLLY2f5J6EnYgTEJz1kkrMufoH0kwp59pCqVMCMXv0ZLj5jBbA/w5KtxSHuQQHZCMPBhs7n/dv/p7stXkGDrPBiwruyxwyEmPDtQdcHAyPxsLi7yvjeLxeLmMUa3xO92eg5oWr26hqP8u9Tn/6T18e7fhJZ9mDNjOrPXi+Hki3OHMokOzPZPWFfyn+K+PnfHY3d2/H2cicG0EkqGxf8t1NBBannVyl/Xok+IhiI3JWLoulPnJ4M+dj8A4kwW4QQDAAA="}'
    wproxy/restarting: '{"version":1,"host":"win-1","revision":"6df383cf3370","node":"win-1","uid":"7c0ffee0-0000-4000-8000-000000000005"}'
    wproxy/halted: '{"version":1,"halts":[{"revisions":["6df383cf3370"],"host":"win-1","node":"win-1","cause":"The host is not back 1m after its restart: The connection was reset","since":"2030-01-07T12:01:04.705Z"}],"resumed":""}'
    wproxy/halts: '{"version":1,"halts":[{"revisions":["6df383cf3370"],"host":"win-1","cause":"The host is not back 1m after its restart: The connection was reset","since":"2030-01-07T12:01:04.705Z"}]}'
  spec:
    holderIdentity: ''
    leaseDurationSeconds: 1
    acquireTime: 2030-01-07T12:00:01.235000Z
    renewTime: 2030-01-07T12:01:04.735000Z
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
    cordoned: true
    annotations:
      cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'
      wproxy/turn: '{"version":1,"host":"win-1","goal":"sync","phase":"stuck","owner":"run-1","since":"2030-01-07T12:00:01.870Z","revision":"6df383cf3370","machine":"WIN-1/5f1c9a52-7d3e-4b60-9c41-000000000001","boot":"1","staleBootIds":["1"],"wasReady":true,"hadNetwork":true,"readyDaemonSets":["default/node-agent"],"services":["kubelet","containerd","antrea-agent"],"stoppedServices":[],"cordoned":true,"holdsAutoscaler":true,"address":"127.0.0.2","provenElsewhere":false,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":null}}'
  win-2:
    boot: 1
    bootedWith: {}
    registry: {}
    ledger: null
    cordoned: false
    annotations: {}
