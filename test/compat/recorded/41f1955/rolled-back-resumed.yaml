time: 2030-01-07T12:04:51.625Z
lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/progress: '{"version":1,"groups":[{"text":"rollback 999bc02c2117 done","hosts":"kcS5Td"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:01:39.980Z","revision":"999bc02c2117","hosts":["win-1","win-2"]}]}'
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA83VX4+aQBAA8K9i5tGs3P4B0X1q05c+NL3L1Ye2hjTL7nKSg8XA4tUYv3uzUPVQj55tbfrmyjAzzvzA+QZSBRzK2owIIJBFngvjvqnWRgKCyorSavXWAgeKGR5hMsLhjFCOMcfYwxh/BQTaqPNBhLPAIyRwQfH6WaVSi6owwE2dZe60SqvUnWGsEjZhMmEsxE1cVWcusVwI86CVa7L5VAGfb+AxbbrVZgUIjMg1cHg/m919u7u//fwFEAhp27xCuXtjnRSl3pUVidUlcFhYu+Q3N9VK8uFw+OahKJSnv4t8mWnOCJ3AFr1c6tM/qvXx9rJCnszqyupyl71Zky1TN7mNu1Mr4PPTsMgNPS9WzeVou412E39X1MYCZwgWRWXd/OfwlDbrJMgP0GFFBLlWItRep4D8EPmT04CoTfUzMXW/fM+RXsixlcaCXo6ME+Zh1uVI+zhOp9NYYiopIeHf5FgvlbD62fJ+DeNFQ0Y/Hfb3W2Cv3c2xIXrGEHVKegwF+GJDrGOoLLIsFvKx31FLJOh35POAeEHYdcT+S0dn1nG9F9+1u3mlozNM/siR33WkqzrX/YoaIGPyCkXjoz9Hv0fR7nxiR2kr0gw4fEgTqxUf3BdZptXAcR/E68H+YdgbO54kPkyyOwm8jX4ABJb0oiYIAAA="}'
    wproxy/turn-times: '{"version":1,"ms":[44910,47690,47700,47690,47690,47690]}'
    wproxy/resumes: '{"version":1,"groups":[{"text":"+2030-01-07T12:04:51.605Z","hosts":"kcS5TdCEwoa9"}]}'
  spec:
    holderIdentity: ''
    leaseDurationSeconds: 1
    acquireTime: 2030-01-07T12:04:51.595000Z
    renewTime: 2030-01-07T12:04:51.615000Z
    leaseTransitions: 3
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
