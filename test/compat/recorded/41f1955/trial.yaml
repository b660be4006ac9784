time: 2030-01-07T12:01:37.290Z
lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/progress: '{"version":1,"groups":[{"text":"sync e9b6684e93ec toDo","hosts":"kcS5Td"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:01:36.980Z","revision":"e9b6684e93ec","hosts":["win-1","win-2"]}]}'
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA71TXW/aMBT9K+g+Iode54tgadIgUO2poJWHbSiajGPAGzjIcRgI8d8nJ6UtLZ3al73F9vE9xyfnzI6gcmBgKu1RICCKzYZrt1MetAACpeXGyrxvgYGPAXpIPexOqc8QGWIHEX8AAanz6yDKgqhDaeRA88MzJiN5WWhgulqv3WqnSuXWwGkuBJ0HvIeixpXV2g0WK66XMnci668S2OwIv1WtVuodENB8I4HBl+l08nPydfztOxDgwj7Mzd3duVwURp5p+cJKAwxW1m7ZzU25E6zdbn9eFkXekXu+2a4lC6ifwIm8TXX/n7juxh8j6oh1VVppztPr32SNcs4d3U2ZA5u9hmXO9E2xq4+z0zM5QhqrFkpwK59kDZNgEIdDjAbDQZKM+kM/HCVRmvgxxeFtr5tGt12M0/C9stO7T6NGSWtiiv2hlfZJa3zec5Gs5r+ksO+Byv1WGfde8LEXeRh7GE8xYGHMKG2ye8rOgUqLSltgIYFVUVoXrxn8UXVaKQkj8pRASpzkjDTnPpCwS8LkNSBrRj0M9p2Tj23zP9i2pkhBdNG2xrnHXvn/6pXszeM4CWUvkBe9MpXWSi8vevXSE7zqSUNR6YXSqly5d+O1d9NT9heye04cZwQAAA=="}'
    wproxy/turn-times: '{"version":1,"ms":[44910,47690]}'
    lock.wproxy/claim: 95e7aa78-060f-4c32-adf9-a166d4aacd43
    wproxy/trial: '{"version":1,"host":"win-1","revision":"e9b6684e93ec"}'
  spec:
    holderIdentity: run-2
    leaseDurationSeconds: 30
    acquireTime: 2030-01-07T12:01:36.355000Z
    renewTime: 2030-01-07T12:01:36.985000Z
    leaseTransitions: 1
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
    certificates:
      - 48E06F5FC916533803650D04ACAB6133144E3236
    ledger: |-
      {
        "formatVersion": 1,
        "owned": {
          "variables": [],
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
          "revision": "e9b6684e93ec",
          "at": "2030-01-07T12:01:36.985Z",
          "boot": "2",
          "needsRestart": false,
          "undone": false,
          "previous": {
            "variables": [],
            "certificates": [
              {
                "thumbprint": "48E06F5FC916533803650D04ACAB6133144E3236",
                "der": "MIIBxDCCAWugAwIBAgIUYRwDaM6WB8VjAgZz5oAQR8NVVxkwCgYIKoZIzj0EAwIwLzEQMA4GA1UECgwHRXhhbXBsZTEbMBkGA1UEAwwSRXhhbXBsZSBQcm94eSBDQSAyMCAXDTI2MTIyNTAzNDYxMVoYDzIwOTUwNjA2MDM0NjExWjAvMRAwDgYDVQQKDAdFeGFtcGxlMRswGQYDVQQDDBJFeGFtcGxlIFByb3h5IENBIDIwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAS8Cdf0g71N5tN9my7n4WoG9sG0lbvkdCs0r45nHK801hVE7+UYt70M9fNJcv4K42hm9z+m1js2GHpN26LBRWuLo2MwYTAdBgNVHQ4EFgQUdKsPUNt0j8+zWEvYpjlKwmwlydIwHwYDVR0jBBgwFoAUdKsPUNt0j8+zWEvYpjlKwmwlydIwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAgQwCgYIKoZIzj0EAwIDRwAwRAIgWxYErAKx4Lk5GuZpW42A0XHOccPZ6ORKhtyakQDVNYwCIGKsgaq3cFZN8EHrIQkELp7vIhMMrK9k+zl7qHv0F5zJ",
                "present": false
              },
              {
                "thumbprint": "D83B64D05BDB88EAD24E85C82610DF97C5F706C4",
                "der": "MIIDTTCCAjWgAwIBAgIUWOj9RXAZjLFR1sG5D6hvy6PwhXEwDQYJKoZIhvcNAQELBQAwLTEQMA4GA1UECgwHRXhhbXBsZTEZMBcGA1UEAwwQRXhhbXBsZSBQcm94eSBDQTAgFw0yNjEyMjUwMzQ2MTFaGA8yMDk1MDYwNjAzNDYxMVowLTEQMA4GA1UECgwHRXhhbXBsZTEZMBcGA1UEAwwQRXhhbXBsZSBQcm94eSBDQTCCASIwDQYJKoZIhvcNAQEBBQADggEPADCCAQoCggEBAJXVQ/0/gz0BuYVmC1k0Lqh2i2q3eVeudRI04WQ3rnGIowk8xaxHRijud+KsDi/6CvLG8rZAlJRDy7cnFpLBCoVmQpX7d4XW6P5w/yRjfqxaimVb/7rPMq0fGYdZBKFht32wywjkqiiEbAm5t4a6JuDLz0MIAWU2SITDQgE0RoCqrcqq7+sfpLBnoXQE4X+qi48sfmdGi147WEI617gXCsExWF7fnNpEl+FbhlqhcBXm0k+W9AknR/5TN2QQkL/bvfZIdf5QLebzjKuSOH/hvB7qmCP/hV620vnr1MYL2ttHn2oufT7TsjIRK/1APcNeY7blG1LTVCqoi+FotZ1ZglECAwEAAaNjMGEwHQYDVR0OBBYEFGpKayv4cGqFPH8KXIYe/KIAyjzlMB8GA1UdIwQYMBaAFGpKayv4cGqFPH8KXIYe/KIAyjzlMA8GA1UdEwEB/wQFMAMBAf8wDgYDVR0PAQH/BAQDAgIEMA0GCSqGSIb3DQEBCwUAA4IBAQBjn7magBlB8KGMmAgEeDFPJelDTlgy/Um/2vMszXH+FUdyqi9Ac4LaoAZ5tpV9oXSLi1ThQF4wq7LBiC7PJVvRhPMnNDkFSlEemUatGCXK/c69t5AN9N8ggFWHaW1DPOdXnoP2ZhAWTSXn8N2loDtss72L++/SHpXx72Pk4yAAsTXyl1MKnsS/UzTtrD4e7YGGT8MsJPUXJM5sL6k8dk8aGO6J1FkCSQtutSK/e95seXnssa/AgR0SpL3pX//0EKoTUeDSywFVIc5y0vAnGDwlPUGqR2zFzT+zNO5mlmMaL/vneH5wGDgO+XQlxZrzOcAK6Vwle9F2NWux9x4EOYkE",
                "present": true
              }
            ],
            "intermediates": [],
            "winhttp": [],
            "overrides": []
          },
          "previouslyOwned": {
            "variables": [],
            "certificates": [
              {
                "thumbprint": "D83B64D05BDB88EAD24E85C82610DF97C5F706C4",
                "der": "MIIDTTCCAjWgAwIBAgIUWOj9RXAZjLFR1sG5D6hvy6PwhXEwDQYJKoZIhvcNAQELBQAwLTEQMA4GA1UECgwHRXhhbXBsZTEZMBcGA1UEAwwQRXhhbXBsZSBQcm94eSBDQTAgFw0yNjEyMjUwMzQ2MTFaGA8yMDk1MDYwNjAzNDYxMVowLTEQMA4GA1UECgwHRXhhbXBsZTEZMBcGA1UEAwwQRXhhbXBsZSBQcm94eSBDQTCCASIwDQYJKoZIhvcNAQEBBQADggEPADCCAQoCggEBAJXVQ/0/gz0BuYVmC1k0Lqh2i2q3eVeudRI04WQ3rnGIowk8xaxHRijud+KsDi/6CvLG8rZAlJRDy7cnFpLBCoVmQpX7d4XW6P5w/yRjfqxaimVb/7rPMq0fGYdZBKFht32wywjkqiiEbAm5t4a6JuDLz0MIAWU2SITDQgE0RoCqrcqq7+sfpLBnoXQE4X+qi48sfmdGi147WEI617gXCsExWF7fnNpEl+FbhlqhcBXm0k+W9AknR/5TN2QQkL/bvfZIdf5QLebzjKuSOH/hvB7qmCP/hV620vnr1MYL2ttHn2oufT7TsjIRK/1APcNeY7blG1LTVCqoi+FotZ1ZglECAwEAAaNjMGEwHQYDVR0OBBYEFGpKayv4cGqFPH8KXIYe/KIAyjzlMB8GA1UdIwQYMBaAFGpKayv4cGqFPH8KXIYe/KIAyjzlMA8GA1UdEwEB/wQFMAMBAf8wDgYDVR0PAQH/BAQDAgIEMA0GCSqGSIb3DQEBCwUAA4IBAQBjn7magBlB8KGMmAgEeDFPJelDTlgy/Um/2vMszXH+FUdyqi9Ac4LaoAZ5tpV9oXSLi1ThQF4wq7LBiC7PJVvRhPMnNDkFSlEemUatGCXK/c69t5AN9N8ggFWHaW1DPOdXnoP2ZhAWTSXn8N2loDtss72L++/SHpXx72Pk4yAAsTXyl1MKnsS/UzTtrD4e7YGGT8MsJPUXJM5sL6k8dk8aGO6J1FkCSQtutSK/e95seXnssa/AgR0SpL3pX//0EKoTUeDSywFVIc5y0vAnGDwlPUGqR2zFzT+zNO5mlmMaL/vneH5wGDgO+XQlxZrzOcAK6Vwle9F2NWux9x4EOYkE"
              }
            ],
            "intermediates": [],
            "winhttp": []
          }
        },
        "rollout": {
          "id": "2030-01-07T12:01:36.980Z",
          "previous": {
            "variables": [],
            "certificates": [
              {
                "thumbprint": "48E06F5FC916533803650D04ACAB6133144E3236",
                "der": "MIIBxDCCAWugAwIBAgIUYRwDaM6WB8VjAgZz5oAQR8NVVxkwCgYIKoZIzj0EAwIwLzEQMA4GA1UECgwHRXhhbXBsZTEbMBkGA1UEAwwSRXhhbXBsZSBQcm94eSBDQSAyMCAXDTI2MTIyNTAzNDYxMVoYDzIwOTUwNjA2MDM0NjExWjAvMRAwDgYDVQQKDAdFeGFtcGxlMRswGQYDVQQDDBJFeGFtcGxlIFByb3h5IENBIDIwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAS8Cdf0g71N5tN9my7n4WoG9sG0lbvkdCs0r45nHK801hVE7+UYt70M9fNJcv4K42hm9z+m1js2GHpN26LBRWuLo2MwYTAdBgNVHQ4EFgQUdKsPUNt0j8+zWEvYpjlKwmwlydIwHwYDVR0jBBgwFoAUdKsPUNt0j8+zWEvYpjlKwmwlydIwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAgQwCgYIKoZIzj0EAwIDRwAwRAIgWxYErAKx4Lk5GuZpW42A0XHOccPZ6ORKhtyakQDVNYwCIGKsgaq3cFZN8EHrIQkELp7vIhMMrK9k+zl7qHv0F5zJ",
                "present": false
              },
              {
                "thumbprint": "D83B64D05BDB88EAD24E85C82610DF97C5F706C4",
                "der": "MIIDTTCCAjWgAwIBAgIUWOj9RXAZjLFR1sG5D6hvy6PwhXEwDQYJKoZIhvcNAQELBQAwLTEQMA4GA1UECgwHRXhhbXBsZTEZMBcGA1UEAwwQRXhhbXBsZSBQcm94eSBDQTAgFw0yNjEyMjUwMzQ2MTFaGA8yMDk1MDYwNjAzNDYxMVowLTEQMA4GA1UECgwHRXhhbXBsZTEZMBcGA1UEAwwQRXhhbXBsZSBQcm94eSBDQTCCASIwDQYJKoZIhvcNAQEBBQADggEPADCCAQoCggEBAJXVQ/0/gz0BuYVmC1k0Lqh2i2q3eVeudRI04WQ3rnGIowk8xaxHRijud+KsDi/6CvLG8rZAlJRDy7cnFpLBCoVmQpX7d4XW6P5w/yRjfqxaimVb/7rPMq0fGYdZBKFht32wywjkqiiEbAm5t4a6JuDLz0MIAWU2SITDQgE0RoCqrcqq7+sfpLBnoXQE4X+qi48sfmdGi147WEI617gXCsExWF7fnNpEl+FbhlqhcBXm0k+W9AknR/5TN2QQkL/bvfZIdf5QLebzjKuSOH/hvB7qmCP/hV620vnr1MYL2ttHn2oufT7TsjIRK/1APcNeY7blG1LTVCqoi+FotZ1ZglECAwEAAaNjMGEwHQYDVR0OBBYEFGpKayv4cGqFPH8KXIYe/KIAyjzlMB8GA1UdIwQYMBaAFGpKayv4cGqFPH8KXIYe/KIAyjzlMA8GA1UdEwEB/wQFMAMBAf8wDgYDVR0PAQH/BAQDAgIEMA0GCSqGSIb3DQEBCwUAA4IBAQBjn7magBlB8KGMmAgEeDFPJelDTlgy/Um/2vMszXH+FUdyqi9Ac4LaoAZ5tpV9oXSLi1ThQF4wq7LBiC7PJVvRhPMnNDkFSlEemUatGCXK/c69t5AN9N8ggFWHaW1DPOdXnoP2ZhAWTSXn8N2loDtss72L++/SHpXx72Pk4yAAsTXyl1MKnsS/UzTtrD4e7YGGT8MsJPUXJM5sL6k8dk8aGO6J1FkCSQtutSK/e95seXnssa/AgR0SpL3pX//0EKoTUeDSywFVIc5y0vAnGDwlPUGqR2zFzT+zNO5mlmMaL/vneH5wGDgO+XQlxZrzOcAK6Vwle9F2NWux9x4EOYkE",
                "present": true
              }
            ],
            "intermediates": [],
            "winhttp": [],
            "overrides": []
          },
          "previouslyOwned": {
            "variables": [],
            "certificates": [
              {
                "thumbprint": "D83B64D05BDB88EAD24E85C82610DF97C5F706C4",
                "der": "MIIDTTCCAjWgAwIBAgIUWOj9RXAZjLFR1sG5D6hvy6PwhXEwDQYJKoZIhvcNAQELBQAwLTEQMA4GA1UECgwHRXhhbXBsZTEZMBcGA1UEAwwQRXhhbXBsZSBQcm94eSBDQTAgFw0yNjEyMjUwMzQ2MTFaGA8yMDk1MDYwNjAzNDYxMVowLTEQMA4GA1UECgwHRXhhbXBsZTEZMBcGA1UEAwwQRXhhbXBsZSBQcm94eSBDQTCCASIwDQYJKoZIhvcNAQEBBQADggEPADCCAQoCggEBAJXVQ/0/gz0BuYVmC1k0Lqh2i2q3eVeudRI04WQ3rnGIowk8xaxHRijud+KsDi/6CvLG8rZAlJRDy7cnFpLBCoVmQpX7d4XW6P5w/yRjfqxaimVb/7rPMq0fGYdZBKFht32wywjkqiiEbAm5t4a6JuDLz0MIAWU2SITDQgE0RoCqrcqq7+sfpLBnoXQE4X+qi48sfmdGi147WEI617gXCsExWF7fnNpEl+FbhlqhcBXm0k+W9AknR/5TN2QQkL/bvfZIdf5QLebzjKuSOH/hvB7qmCP/hV620vnr1MYL2ttHn2oufT7TsjIRK/1APcNeY7blG1LTVCqoi+FotZ1ZglECAwEAAaNjMGEwHQYDVR0OBBYEFGpKayv4cGqFPH8KXIYe/KIAyjzlMB8GA1UdIwQYMBaAFGpKayv4cGqFPH8KXIYe/KIAyjzlMA8GA1UdEwEB/wQFMAMBAf8wDgYDVR0PAQH/BAQDAgIEMA0GCSqGSIb3DQEBCwUAA4IBAQBjn7magBlB8KGMmAgEeDFPJelDTlgy/Um/2vMszXH+FUdyqi9Ac4LaoAZ5tpV9oXSLi1ThQF4wq7LBiC7PJVvRhPMnNDkFSlEemUatGCXK/c69t5AN9N8ggFWHaW1DPOdXnoP2ZhAWTSXn8N2loDtss72L++/SHpXx72Pk4yAAsTXyl1MKnsS/UzTtrD4e7YGGT8MsJPUXJM5sL6k8dk8aGO6J1FkCSQtutSK/e95seXnssa/AgR0SpL3pX//0EKoTUeDSywFVIc5y0vAnGDwlPUGqR2zFzT+zNO5mlmMaL/vneH5wGDgO+XQlxZrzOcAK6Vwle9F2NWux9x4EOYkE"
              }
            ],
            "intermediates": [],
            "winhttp": []
          }
        },
        "restarts": {
          "key": "e9b6684e93ec/",
          "count": 0,
          "recent": [
            {
              "key": "a1dcc1b3a90c/",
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
      HTTP_PROXY: http://svc:Planted7Heron@good.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@good.example:3128
      NO_PROXY: .cluster.example
    registry:
      HTTP_PROXY: http://svc:Planted7Heron@good.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@good.example:3128
      NO_PROXY: .cluster.example
    certificates:
      - D83B64D05BDB88EAD24E85C82610DF97C5F706C4
    ledger: |-
      {
        "formatVersion": 1,
        "owned": {
          "variables": [],
          "certificates": [
            {
              "thumbprint": "D83B64D05BDB88EAD24E85C82610DF97C5F706C4",
              "der": "MIIDTTCCAjWgAwIBAgIUWOj9RXAZjLFR1sG5D6hvy6PwhXEwDQYJKoZIhvcNAQELBQAwLTEQMA4GA1UECgwHRXhhbXBsZTEZMBcGA1UEAwwQRXhhbXBsZSBQcm94eSBDQTAgFw0yNjEyMjUwMzQ2MTFaGA8yMDk1MDYwNjAzNDYxMVowLTEQMA4GA1UECgwHRXhhbXBsZTEZMBcGA1UEAwwQRXhhbXBsZSBQcm94eSBDQTCCASIwDQYJKoZIhvcNAQEBBQADggEPADCCAQoCggEBAJXVQ/0/gz0BuYVmC1k0Lqh2i2q3eVeudRI04WQ3rnGIowk8xaxHRijud+KsDi/6CvLG8rZAlJRDy7cnFpLBCoVmQpX7d4XW6P5w/yRjfqxaimVb/7rPMq0fGYdZBKFht32wywjkqiiEbAm5t4a6JuDLz0MIAWU2SITDQgE0RoCqrcqq7+sfpLBnoXQE4X+qi48sfmdGi147WEI617gXCsExWF7fnNpEl+FbhlqhcBXm0k+W9AknR/5TN2QQkL/bvfZIdf5QLebzjKuSOH/hvB7qmCP/hV620vnr1MYL2ttHn2oufT7TsjIRK/1APcNeY7blG1LTVCqoi+FotZ1ZglECAwEAAaNjMGEwHQYDVR0OBBYEFGpKayv4cGqFPH8KXIYe/KIAyjzlMB8GA1UdIwQYMBaAFGpKayv4cGqFPH8KXIYe/KIAyjzlMA8GA1UdEwEB/wQFMAMBAf8wDgYDVR0PAQH/BAQDAgIEMA0GCSqGSIb3DQEBCwUAA4IBAQBjn7magBlB8KGMmAgEeDFPJelDTlgy/Um/2vMszXH+FUdyqi9Ac4LaoAZ5tpV9oXSLi1ThQF4wq7LBiC7PJVvRhPMnNDkFSlEemUatGCXK/c69t5AN9N8ggFWHaW1DPOdXnoP2ZhAWTSXn8N2loDtss72L++/SHpXx72Pk4yAAsTXyl1MKnsS/UzTtrD4e7YGGT8MsJPUXJM5sL6k8dk8aGO6J1FkCSQtutSK/e95seXnssa/AgR0SpL3pX//0EKoTUeDSywFVIc5y0vAnGDwlPUGqR2zFzT+zNO5mlmMaL/vneH5wGDgO+XQlxZrzOcAK6Vwle9F2NWux9x4EOYkE"
            }
          ],
          "intermediates": [],
          "winhttp": []
        },
        "change": {
          "revision": "a1dcc1b3a90c",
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
              }
            ],
            "certificates": [
              {
                "thumbprint": "D83B64D05BDB88EAD24E85C82610DF97C5F706C4",
                "der": "MIIDTTCCAjWgAwIBAgIUWOj9RXAZjLFR1sG5D6hvy6PwhXEwDQYJKoZIhvcNAQELBQAwLTEQMA4GA1UECgwHRXhhbXBsZTEZMBcGA1UEAwwQRXhhbXBsZSBQcm94eSBDQTAgFw0yNjEyMjUwMzQ2MTFaGA8yMDk1MDYwNjAzNDYxMVowLTEQMA4GA1UECgwHRXhhbXBsZTEZMBcGA1UEAwwQRXhhbXBsZSBQcm94eSBDQTCCASIwDQYJKoZIhvcNAQEBBQADggEPADCCAQoCggEBAJXVQ/0/gz0BuYVmC1k0Lqh2i2q3eVeudRI04WQ3rnGIowk8xaxHRijud+KsDi/6CvLG8rZAlJRDy7cnFpLBCoVmQpX7d4XW6P5w/yRjfqxaimVb/7rPMq0fGYdZBKFht32wywjkqiiEbAm5t4a6JuDLz0MIAWU2SITDQgE0RoCqrcqq7+sfpLBnoXQE4X+qi48sfmdGi147WEI617gXCsExWF7fnNpEl+FbhlqhcBXm0k+W9AknR/5TN2QQkL/bvfZIdf5QLebzjKuSOH/hvB7qmCP/hV620vnr1MYL2ttHn2oufT7TsjIRK/1APcNeY7blG1LTVCqoi+FotZ1ZglECAwEAAaNjMGEwHQYDVR0OBBYEFGpKayv4cGqFPH8KXIYe/KIAyjzlMB8GA1UdIwQYMBaAFGpKayv4cGqFPH8KXIYe/KIAyjzlMA8GA1UdEwEB/wQFMAMBAf8wDgYDVR0PAQH/BAQDAgIEMA0GCSqGSIb3DQEBCwUAA4IBAQBjn7magBlB8KGMmAgEeDFPJelDTlgy/Um/2vMszXH+FUdyqi9Ac4LaoAZ5tpV9oXSLi1ThQF4wq7LBiC7PJVvRhPMnNDkFSlEemUatGCXK/c69t5AN9N8ggFWHaW1DPOdXnoP2ZhAWTSXn8N2loDtss72L++/SHpXx72Pk4yAAsTXyl1MKnsS/UzTtrD4e7YGGT8MsJPUXJM5sL6k8dk8aGO6J1FkCSQtutSK/e95seXnssa/AgR0SpL3pX//0EKoTUeDSywFVIc5y0vAnGDwlPUGqR2zFzT+zNO5mlmMaL/vneH5wGDgO+XQlxZrzOcAK6Vwle9F2NWux9x4EOYkE",
                "present": false
              }
            ],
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
            "certificates": [
              {
                "thumbprint": "D83B64D05BDB88EAD24E85C82610DF97C5F706C4",
                "der": "MIIDTTCCAjWgAwIBAgIUWOj9RXAZjLFR1sG5D6hvy6PwhXEwDQYJKoZIhvcNAQELBQAwLTEQMA4GA1UECgwHRXhhbXBsZTEZMBcGA1UEAwwQRXhhbXBsZSBQcm94eSBDQTAgFw0yNjEyMjUwMzQ2MTFaGA8yMDk1MDYwNjAzNDYxMVowLTEQMA4GA1UECgwHRXhhbXBsZTEZMBcGA1UEAwwQRXhhbXBsZSBQcm94eSBDQTCCASIwDQYJKoZIhvcNAQEBBQADggEPADCCAQoCggEBAJXVQ/0/gz0BuYVmC1k0Lqh2i2q3eVeudRI04WQ3rnGIowk8xaxHRijud+KsDi/6CvLG8rZAlJRDy7cnFpLBCoVmQpX7d4XW6P5w/yRjfqxaimVb/7rPMq0fGYdZBKFht32wywjkqiiEbAm5t4a6JuDLz0MIAWU2SITDQgE0RoCqrcqq7+sfpLBnoXQE4X+qi48sfmdGi147WEI617gXCsExWF7fnNpEl+FbhlqhcBXm0k+W9AknR/5TN2QQkL/bvfZIdf5QLebzjKuSOH/hvB7qmCP/hV620vnr1MYL2ttHn2oufT7TsjIRK/1APcNeY7blG1LTVCqoi+FotZ1ZglECAwEAAaNjMGEwHQYDVR0OBBYEFGpKayv4cGqFPH8KXIYe/KIAyjzlMB8GA1UdIwQYMBaAFGpKayv4cGqFPH8KXIYe/KIAyjzlMA8GA1UdEwEB/wQFMAMBAf8wDgYDVR0PAQH/BAQDAgIEMA0GCSqGSIb3DQEBCwUAA4IBAQBjn7magBlB8KGMmAgEeDFPJelDTlgy/Um/2vMszXH+FUdyqi9Ac4LaoAZ5tpV9oXSLi1ThQF4wq7LBiC7PJVvRhPMnNDkFSlEemUatGCXK/c69t5AN9N8ggFWHaW1DPOdXnoP2ZhAWTSXn8N2loDtss72L++/SHpXx72Pk4yAAsTXyl1MKnsS/UzTtrD4e7YGGT8MsJPUXJM5sL6k8dk8aGO6J1FkCSQtutSK/e95seXnssa/AgR0SpL3pX//0EKoTUeDSywFVIc5y0vAnGDwlPUGqR2zFzT+zNO5mlmMaL/vneH5wGDgO+XQlxZrzOcAK6Vwle9F2NWux9x4EOYkE",
                "present": false
              }
            ],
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
          "key": "a1dcc1b3a90c/",
          "count": 1,
          "recent": [
            {
              "key": "a1dcc1b3a90c/",
              "inventory": "c400b5c78718"
            }
          ]
        }
      }
    cordoned: false
    annotations: {}
