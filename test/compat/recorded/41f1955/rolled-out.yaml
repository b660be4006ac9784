time: 2030-01-07T12:01:35.135Z
lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/progress: '{"version":1,"groups":[{"text":"sync 703e5b1856dc done","hosts":"kcS5TdCEwoa9"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:00:01.870Z","revision":"703e5b1856dc","hosts":["win-1","win-2"]}]}'
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA71UW0/bMBj9K9X3WLnFzq3B0qR1WdDQoKC1msaaanKTD/CW2JXjBCrU/z45oaMSQ4OXvflyfM75bl4+gCyAg2nUiAGBXFeVUO6k3qocCNRWGIvF1AIHj/p0RNmIThbM45RySseU0u9AAFXxdxDjfjhmLHSg9fZAyaCotQKumrJ0u1bW0u1hQn0M1ywOoyLvcHVTOuL8VqgbLJzJblUDXz7AL9m5RdUCASUqBA6fFovLH5dfLr5dAQGR255XFO7tGq+1wb2suLZogMOttRt+dFS3OR8Oh+9vtC7GeC+qTYncZ14MO/Ky1Pw/ac0u3iY0zsumtmj27F2ZrJEucw/uJRbAl89hK5f0Srfd9Wr3kp356SI9tNJsCmHxwM1+8eRIVPWL0Z2dJuksSV8b3HA4PKTK0Vh5LfPewSNlEKc0OglPkmMWhb4fUz8K6UcaTJPph4j5PguC1Pf86LWayexd2udocGn0/XaQTAceGVzsT924NOufmNvXgfF+I42rBnj0OBzRaESjBfV5EHHG+sk6CLFG08ocR7pFY2SB/+r35/V47Dx9p/40XExjCm/oTbK34XKulRVSoSm6Mb2RtTXbr6JsOk+fz86zbH41X6TnWZY0xqCyiVbW6HKONsvmPU+dZU88WZaqVhqtKlQWdqv9qCe6URb4hMCtrq0b/CXcye4fYSQIydPfwIgr2Yr09x6QYEKC+Dlg1VM9Enu71W+J+343CQUAAA=="}'
    wproxy/turn-times: '{"version":1,"ms":[44910,47690]}'
  spec:
    holderIdentity: ''
    leaseDurationSeconds: 1
    acquireTime: 2030-01-07T12:00:01.235000Z
    renewTime: 2030-01-07T12:01:35.125000Z
    leaseTransitions: 0
hosts:
  win-1:
    boot: 2
    bootedWith:
      SITE: ams
      HTTP_PROXY: http://svc:Planted7Heron@good.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@good.example:3128
      NO_PROXY: .cluster.example
      LICENCE: k-1
    registry:
      SITE: ams
      HTTP_PROXY: http://svc:Planted7Heron@good.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@good.example:3128
      NO_PROXY: .cluster.example
      LICENCE: k-1
    containerdEnvironment:
      - HTTP_PROXY=http://svc:Planted7Heron@good.example:3128
    certificates:
      - 48E06F5FC916533803650D04ACAB6133144E3236
    ledger: |-
      {
        "formatVersion": 1,
        "owned": {
          "variables": [
            {
              "name": "SITE",
              "original": {
                "kind": "String",
                "value": "before"
              },
              "secret": false
            },
            {
              "name": "LICENCE",
              "original": null,
              "secret": true
            }
          ],
          "certificates": [
            {
              "thumbprint": "48E06F5FC916533803650D04ACAB6133144E3236",
              "der": "MIIBxDCCAWugAwIBAgIUYRwDaM6WB8VjAgZz5oAQR8NVVxkwCgYIKoZIzj0EAwIwLzEQMA4GA1UECgwHRXhhbXBsZTEbMBkGA1UEAwwSRXhhbXBsZSBQcm94eSBDQSAyMCAXDTI2MTIyNTAzNDYxMVoYDzIwOTUwNjA2MDM0NjExWjAvMRAwDgYDVQQKDAdFeGFtcGxlMRswGQYDVQQDDBJFeGFtcGxlIFByb3h5IENBIDIwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAS8Cdf0g71N5tN9my7n4WoG9sG0lbvkdCs0r45nHK801hVE7+UYt70M9fNJcv4K42hm9z+m1js2GHpN26LBRWuLo2MwYTAdBgNVHQ4EFgQUdKsPUNt0j8+zWEvYpjlKwmwlydIwHwYDVR0jBBgwFoAUdKsPUNt0j8+zWEvYpjlKwmwlydIwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAgQwCgYIKoZIzj0EAwIDRwAwRAIgWxYErAKx4Lk5GuZpW42A0XHOccPZ6ORKhtyakQDVNYwCIGKsgaq3cFZN8EHrIQkELp7vIhMMrK9k+zl7qHv0F5zJ"
            }
          ],
          "intermediates": [],
          "winhttp": []
        },
        "change": {
          "revision": "703e5b1856dc",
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
              },
              {
                "name": "SITE",
                "stored": {
                  "kind": "String",
                  "value": "before"
                }
              },
              {
                "name": "LICENCE",
                "stored": null
              }
            ],
            "certificates": [
              {
                "thumbprint": "48E06F5FC916533803650D04ACAB6133144E3236",
                "der": "MIIBxDCCAWugAwIBAgIUYRwDaM6WB8VjAgZz5oAQR8NVVxkwCgYIKoZIzj0EAwIwLzEQMA4GA1UECgwHRXhhbXBsZTEbMBkGA1UEAwwSRXhhbXBsZSBQcm94eSBDQSAyMCAXDTI2MTIyNTAzNDYxMVoYDzIwOTUwNjA2MDM0NjExWjAvMRAwDgYDVQQKDAdFeGFtcGxlMRswGQYDVQQDDBJFeGFtcGxlIFByb3h5IENBIDIwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAS8Cdf0g71N5tN9my7n4WoG9sG0lbvkdCs0r45nHK801hVE7+UYt70M9fNJcv4K42hm9z+m1js2GHpN26LBRWuLo2MwYTAdBgNVHQ4EFgQUdKsPUNt0j8+zWEvYpjlKwmwlydIwHwYDVR0jBBgwFoAUdKsPUNt0j8+zWEvYpjlKwmwlydIwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAgQwCgYIKoZIzj0EAwIDRwAwRAIgWxYErAKx4Lk5GuZpW42A0XHOccPZ6ORKhtyakQDVNYwCIGKsgaq3cFZN8EHrIQkELp7vIhMMrK9k+zl7qHv0F5zJ",
                "present": false
              }
            ],
            "intermediates": [],
            "winhttp": [],
            "overrides": [
              {
                "service": "containerd",
                "layer": "Environment",
                "entries": [
                  "HTTP_PROXY=http://own.example:8080"
                ]
              }
            ]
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
              },
              {
                "name": "SITE",
                "stored": {
                  "kind": "String",
                  "value": "before"
                }
              },
              {
                "name": "LICENCE",
                "stored": null
              }
            ],
            "certificates": [
              {
                "thumbprint": "48E06F5FC916533803650D04ACAB6133144E3236",
                "der": "MIIBxDCCAWugAwIBAgIUYRwDaM6WB8VjAgZz5oAQR8NVVxkwCgYIKoZIzj0EAwIwLzEQMA4GA1UECgwHRXhhbXBsZTEbMBkGA1UEAwwSRXhhbXBsZSBQcm94eSBDQSAyMCAXDTI2MTIyNTAzNDYxMVoYDzIwOTUwNjA2MDM0NjExWjAvMRAwDgYDVQQKDAdFeGFtcGxlMRswGQYDVQQDDBJFeGFtcGxlIFByb3h5IENBIDIwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAS8Cdf0g71N5tN9my7n4WoG9sG0lbvkdCs0r45nHK801hVE7+UYt70M9fNJcv4K42hm9z+m1js2GHpN26LBRWuLo2MwYTAdBgNVHQ4EFgQUdKsPUNt0j8+zWEvYpjlKwmwlydIwHwYDVR0jBBgwFoAUdKsPUNt0j8+zWEvYpjlKwmwlydIwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAgQwCgYIKoZIzj0EAwIDRwAwRAIgWxYErAKx4Lk5GuZpW42A0XHOccPZ6ORKhtyakQDVNYwCIGKsgaq3cFZN8EHrIQkELp7vIhMMrK9k+zl7qHv0F5zJ",
                "present": false
              }
            ],
            "intermediates": [],
            "winhttp": [],
            "overrides": [
              {
                "service": "containerd",
                "layer": "Environment",
                "entries": [
                  "HTTP_PROXY=http://own.example:8080"
                ]
              }
            ]
          },
          "previouslyOwned": {
            "variables": [],
            "certificates": [],
            "intermediates": [],
            "winhttp": []
          }
        },
        "restarts": {
          "key": "703e5b1856dc/",
          "count": 1,
          "recent": [
            {
              "key": "703e5b1856dc/",
              "inventory": "c400b5c78718"
            }
          ]
        }
      }
    cordoned: false
    annotations: {}
  win-2:
    boot: 2
    bootedWith:
      SITE: ams
      HTTP_PROXY: http://svc:Planted7Heron@good.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@good.example:3128
      NO_PROXY: .cluster.example
      LICENCE: k-1
    registry:
      SITE: ams
      HTTP_PROXY: http://svc:Planted7Heron@good.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@good.example:3128
      NO_PROXY: .cluster.example
      LICENCE: k-1
    containerdEnvironment:
      - HTTP_PROXY=http://svc:Planted7Heron@good.example:3128
    certificates:
      - 48E06F5FC916533803650D04ACAB6133144E3236
    ledger: |-
      {
        "formatVersion": 1,
        "owned": {
          "variables": [
            {
              "name": "SITE",
              "original": {
                "kind": "String",
                "value": "before"
              },
              "secret": false
            },
            {
              "name": "LICENCE",
              "original": null,
              "secret": true
            }
          ],
          "certificates": [
            {
              "thumbprint": "48E06F5FC916533803650D04ACAB6133144E3236",
              "der": "MIIBxDCCAWugAwIBAgIUYRwDaM6WB8VjAgZz5oAQR8NVVxkwCgYIKoZIzj0EAwIwLzEQMA4GA1UECgwHRXhhbXBsZTEbMBkGA1UEAwwSRXhhbXBsZSBQcm94eSBDQSAyMCAXDTI2MTIyNTAzNDYxMVoYDzIwOTUwNjA2MDM0NjExWjAvMRAwDgYDVQQKDAdFeGFtcGxlMRswGQYDVQQDDBJFeGFtcGxlIFByb3h5IENBIDIwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAS8Cdf0g71N5tN9my7n4WoG9sG0lbvkdCs0r45nHK801hVE7+UYt70M9fNJcv4K42hm9z+m1js2GHpN26LBRWuLo2MwYTAdBgNVHQ4EFgQUdKsPUNt0j8+zWEvYpjlKwmwlydIwHwYDVR0jBBgwFoAUdKsPUNt0j8+zWEvYpjlKwmwlydIwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAgQwCgYIKoZIzj0EAwIDRwAwRAIgWxYErAKx4Lk5GuZpW42A0XHOccPZ6ORKhtyakQDVNYwCIGKsgaq3cFZN8EHrIQkELp7vIhMMrK9k+zl7qHv0F5zJ"
            }
          ],
          "intermediates": [],
          "winhttp": []
        },
        "change": {
          "revision": "703e5b1856dc",
          "at": "2030-01-07T12:00:50.395Z",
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
              },
              {
                "name": "SITE",
                "stored": {
                  "kind": "String",
                  "value": "before"
                }
              },
              {
                "name": "LICENCE",
                "stored": null
              }
            ],
            "certificates": [
              {
                "thumbprint": "48E06F5FC916533803650D04ACAB6133144E3236",
                "der": "MIIBxDCCAWugAwIBAgIUYRwDaM6WB8VjAgZz5oAQR8NVVxkwCgYIKoZIzj0EAwIwLzEQMA4GA1UECgwHRXhhbXBsZTEbMBkGA1UEAwwSRXhhbXBsZSBQcm94eSBDQSAyMCAXDTI2MTIyNTAzNDYxMVoYDzIwOTUwNjA2MDM0NjExWjAvMRAwDgYDVQQKDAdFeGFtcGxlMRswGQYDVQQDDBJFeGFtcGxlIFByb3h5IENBIDIwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAS8Cdf0g71N5tN9my7n4WoG9sG0lbvkdCs0r45nHK801hVE7+UYt70M9fNJcv4K42hm9z+m1js2GHpN26LBRWuLo2MwYTAdBgNVHQ4EFgQUdKsPUNt0j8+zWEvYpjlKwmwlydIwHwYDVR0jBBgwFoAUdKsPUNt0j8+zWEvYpjlKwmwlydIwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAgQwCgYIKoZIzj0EAwIDRwAwRAIgWxYErAKx4Lk5GuZpW42A0XHOccPZ6ORKhtyakQDVNYwCIGKsgaq3cFZN8EHrIQkELp7vIhMMrK9k+zl7qHv0F5zJ",
                "present": false
              }
            ],
            "intermediates": [],
            "winhttp": [],
            "overrides": [
              {
                "service": "containerd",
                "layer": "Environment",
                "entries": [
                  "HTTP_PROXY=http://own.example:8080"
                ]
              }
            ]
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
              },
              {
                "name": "SITE",
                "stored": {
                  "kind": "String",
                  "value": "before"
                }
              },
              {
                "name": "LICENCE",
                "stored": null
              }
            ],
            "certificates": [
              {
                "thumbprint": "48E06F5FC916533803650D04ACAB6133144E3236",
                "der": "MIIBxDCCAWugAwIBAgIUYRwDaM6WB8VjAgZz5oAQR8NVVxkwCgYIKoZIzj0EAwIwLzEQMA4GA1UECgwHRXhhbXBsZTEbMBkGA1UEAwwSRXhhbXBsZSBQcm94eSBDQSAyMCAXDTI2MTIyNTAzNDYxMVoYDzIwOTUwNjA2MDM0NjExWjAvMRAwDgYDVQQKDAdFeGFtcGxlMRswGQYDVQQDDBJFeGFtcGxlIFByb3h5IENBIDIwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAS8Cdf0g71N5tN9my7n4WoG9sG0lbvkdCs0r45nHK801hVE7+UYt70M9fNJcv4K42hm9z+m1js2GHpN26LBRWuLo2MwYTAdBgNVHQ4EFgQUdKsPUNt0j8+zWEvYpjlKwmwlydIwHwYDVR0jBBgwFoAUdKsPUNt0j8+zWEvYpjlKwmwlydIwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAgQwCgYIKoZIzj0EAwIDRwAwRAIgWxYErAKx4Lk5GuZpW42A0XHOccPZ6ORKhtyakQDVNYwCIGKsgaq3cFZN8EHrIQkELp7vIhMMrK9k+zl7qHv0F5zJ",
                "present": false
              }
            ],
            "intermediates": [],
            "winhttp": [],
            "overrides": [
              {
                "service": "containerd",
                "layer": "Environment",
                "entries": [
                  "HTTP_PROXY=http://own.example:8080"
                ]
              }
            ]
          },
          "previouslyOwned": {
            "variables": [],
            "certificates": [],
            "intermediates": [],
            "winhttp": []
          }
        },
        "restarts": {
          "key": "703e5b1856dc/",
          "count": 1,
          "recent": [
            {
              "key": "703e5b1856dc/",
              "inventory": "c400b5c78718"
            }
          ]
        }
      }
    cordoned: false
    annotations: {}
