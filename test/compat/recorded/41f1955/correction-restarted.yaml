time: 2030-01-07T12:03:00.315Z
lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/progress: '{"version":1,"groups":[{"text":"sync 07a3090a0f14 failed","hosts":"kcS5Td"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:02:09.370Z","revision":"6df383cf3370","hosts":["win-1","win-2"]}]}'
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA82TQW/bMAyF/4rAYyCnkt3UrU4bdtkpLboctgbGoFh0LMyWAotOFwT574PsJcjWdlh3KHaU/Mgn8n1e7sEaUND1LpHAofRtq128CTtXAodAuiM07wkUpCITiZCJyBcyVUIoIaZCiAfggM48L0qVyKd5Noui1e7MqUMdvAPl+qaJp60NNp5B5DoTN0KLSl4OutA3sXGlbYMGOBgkbRtQsKiRdb5pfE/sUQdW64bQME3s0bpEMu/Yb6+RSlxOczF7UCwWz71BZgNzntg9arNjsmW6IuwYxd44TK+YpaiaexpEcU21dmsMoJZ7+GaHfaHbAgenWwQFHxeLu69397efvwAHXdI4mTbx+SusfIfHwQc3UFATbdTFRdiWajKZvFtpM8Xvut00qDKZXsOBv+z06W2s5rev85mWTR8Iu2P3ARPqbNzbPlaiAbV8Kiti6K3fDp+Lw6E47vuD7x2ByjjUPlDc/hKGpIFLLtMrfmIk5eC8wcR5Srohs6IYq372kHHIE/npK8kfoZ7NfiF/HP7EePonxq9MlV1nZZVluThnvOuds279z4T1G6MJzxI5hn0ecvz7XmBh7f2bcff3Xv8zeCkfvXtXWWdDHekTw90T4oofXpjjLG0FAAA="}'
    wproxy/restarting: '{"version":1,"host":"win-1","revision":"6df383cf3370","node":"win-1","uid":"7c0ffee0-0000-4000-8000-000000000005"}'
    wproxy/halted: '{"version":1,"halts":[{"revisions":["07a3090a0f14"],"host":"win-1","node":"win-1","cause":"The Node is not Ready 1m after the restart: it is NotReady","since":"2030-01-07T12:01:04.705Z"}],"resumed":""}'
    wproxy/halts: '{"version":1,"halts":[{"revisions":["07a3090a0f14"],"host":"win-1","cause":"The Node is not Ready 1m after the restart: it is NotReady","since":"2030-01-07T12:01:04.705Z"}]}'
    lock.wproxy/claim: dcc11f72-d201-4dfe-8593-d26ba9a98429
  spec:
    holderIdentity: run-2
    leaseDurationSeconds: 30
    acquireTime: 2030-01-07T12:02:08.375000Z
    renewTime: 2030-01-07T12:02:10.005000Z
    leaseTransitions: 1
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
          "revision": "6df383cf3370",
          "at": "2030-01-07T12:02:09.375Z",
          "boot": "3",
          "needsRestart": true,
          "undone": false,
          "previous": {
            "variables": [
              {
                "name": "HTTP_PROXY",
                "stored": {
                  "kind": "String",
                  "value": "http://bad.example:1"
                }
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
          "id": "2030-01-07T12:02:09.370Z",
          "previous": {
            "variables": [
              {
                "name": "HTTP_PROXY",
                "stored": {
                  "kind": "String",
                  "value": "http://bad.example:1"
                }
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
              "key": "07a3090a0f14/",
              "inventory": "c400b5c78718"
            },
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
      wproxy/turn: '{"version":1,"host":"win-1","goal":"sync","phase":"restarting","owner":"run-2","since":"2030-01-07T12:00:01.870Z","revision":"6df383cf3370","machine":"WIN-1/5f1c9a52-7d3e-4b60-9c41-000000000001","boot":"3","staleBootIds":["3"],"services":["kubelet","containerd","antrea-agent"],"wasReady":true,"stoppedServices":[],"cordoned":true,"holdsAutoscaler":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":null},"hadNetwork":true,"readyDaemonSets":["default/node-agent"],"provenElsewhere":false,"address":"127.0.0.2","retryOf":"07a3090a0f14"}'
  win-2:
    boot: 1
    bootedWith: {}
    registry: {}
    ledger: null
    cordoned: false
    annotations: {}
