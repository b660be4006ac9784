lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:00:01.860Z","revision":"703e5b1856dc","hosts":["win-1","win-2"]}]}'
  spec:
    holderIdentity: ''
    leaseDurationSeconds: 1
    acquireTime: 2030-01-07T12:00:01.240000Z
    renewTime: 2030-01-07T12:01:34.710000Z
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
    ledger: '{"formatVersion":1,"owned":{"variables":[{"name":"SITE","original":{"kind":"String","value":"before"},"secret":false},{"name":"LICENCE","original":null,"secret":true}],"certificates":[{"thumbprint":"48E06F5FC916533803650D04ACAB6133144E3236","der":"MIIBxDCCAWugAwIBAgIUYRwDaM6WB8VjAgZz5oAQR8NVVxkwCgYIKoZIzj0EAwIwLzEQMA4GA1UECgwHRXhhbXBsZTEbMBkGA1UEAwwSRXhhbXBsZSBQcm94eSBDQSAyMCAXDTI2MTIyNTAzNDYxMVoYDzIwOTUwNjA2MDM0NjExWjAvMRAwDgYDVQQKDAdFeGFtcGxlMRswGQYDVQQDDBJFeGFtcGxlIFByb3h5IENBIDIwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAS8Cdf0g71N5tN9my7n4WoG9sG0lbvkdCs0r45nHK801hVE7+UYt70M9fNJcv4K42hm9z+m1js2GHpN26LBRWuLo2MwYTAdBgNVHQ4EFgQUdKsPUNt0j8+zWEvYpjlKwmwlydIwHwYDVR0jBBgwFoAUdKsPUNt0j8+zWEvYpjlKwmwlydIwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAgQwCgYIKoZIzj0EAwIDRwAwRAIgWxYErAKx4Lk5GuZpW42A0XHOccPZ6ORKhtyakQDVNYwCIGKsgaq3cFZN8EHrIQkELp7vIhMMrK9k+zl7qHv0F5zJ"}]},"change":{"revision":"703e5b1856dc","at":"2030-01-07T12:00:02.425Z","boot":"1","needsRestart":true,"undone":false,"previous":{"variables":[{"name":"HTTP_PROXY","stored":null},{"name":"HTTPS_PROXY","stored":null},{"name":"NO_PROXY","stored":null},{"name":"SITE","stored":{"kind":"String","value":"before"}},{"name":"LICENCE","stored":null}],"certificates":[{"thumbprint":"48E06F5FC916533803650D04ACAB6133144E3236","der":"MIIBxDCCAWugAwIBAgIUYRwDaM6WB8VjAgZz5oAQR8NVVxkwCgYIKoZIzj0EAwIwLzEQMA4GA1UECgwHRXhhbXBsZTEbMBkGA1UEAwwSRXhhbXBsZSBQcm94eSBDQSAyMCAXDTI2MTIyNTAzNDYxMVoYDzIwOTUwNjA2MDM0NjExWjAvMRAwDgYDVQQKDAdFeGFtcGxlMRswGQYDVQQDDBJFeGFtcGxlIFByb3h5IENBIDIwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAS8Cdf0g71N5tN9my7n4WoG9sG0lbvkdCs0r45nHK801hVE7+UYt70M9fNJcv4K42hm9z+m1js2GHpN26LBRWuLo2MwYTAdBgNVHQ4EFgQUdKsPUNt0j8+zWEvYpjlKwmwlydIwHwYDVR0jBBgwFoAUdKsPUNt0j8+zWEvYpjlKwmwlydIwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAgQwCgYIKoZIzj0EAwIDRwAwRAIgWxYErAKx4Lk5GuZpW42A0XHOccPZ6ORKhtyakQDVNYwCIGKsgaq3cFZN8EHrIQkELp7vIhMMrK9k+zl7qHv0F5zJ","present":false}],"overrides":[{"service":"containerd","layer":"Environment","entries":["HTTP_PROXY=http://own.example:8080"]}]},"previouslyOwned":{"variables":[],"certificates":[]}},"rollout":{"id":"2030-01-07T12:00:01.860Z","previous":{"variables":[{"name":"HTTP_PROXY","stored":null},{"name":"HTTPS_PROXY","stored":null},{"name":"NO_PROXY","stored":null},{"name":"SITE","stored":{"kind":"String","value":"before"}},{"name":"LICENCE","stored":null}],"certificates":[{"thumbprint":"48E06F5FC916533803650D04ACAB6133144E3236","der":"MIIBxDCCAWugAwIBAgIUYRwDaM6WB8VjAgZz5oAQR8NVVxkwCgYIKoZIzj0EAwIwLzEQMA4GA1UECgwHRXhhbXBsZTEbMBkGA1UEAwwSRXhhbXBsZSBQcm94eSBDQSAyMCAXDTI2MTIyNTAzNDYxMVoYDzIwOTUwNjA2MDM0NjExWjAvMRAwDgYDVQQKDAdFeGFtcGxlMRswGQYDVQQDDBJFeGFtcGxlIFByb3h5IENBIDIwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAS8Cdf0g71N5tN9my7n4WoG9sG0lbvkdCs0r45nHK801hVE7+UYt70M9fNJcv4K42hm9z+m1js2GHpN26LBRWuLo2MwYTAdBgNVHQ4EFgQUdKsPUNt0j8+zWEvYpjlKwmwlydIwHwYDVR0jBBgwFoAUdKsPUNt0j8+zWEvYpjlKwmwlydIwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAgQwCgYIKoZIzj0EAwIDRwAwRAIgWxYErAKx4Lk5GuZpW42A0XHOccPZ6ORKhtyakQDVNYwCIGKsgaq3cFZN8EHrIQkELp7vIhMMrK9k+zl7qHv0F5zJ","present":false}],"overrides":[{"service":"containerd","layer":"Environment","entries":["HTTP_PROXY=http://own.example:8080"]}]},"previouslyOwned":{"variables":[],"certificates":[]}},"restarts":{"key":"703e5b1856dc/","count":1}}'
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
    ledger: '{"formatVersion":1,"owned":{"variables":[{"name":"SITE","original":{"kind":"String","value":"before"},"secret":false},{"name":"LICENCE","original":null,"secret":true}],"certificates":[{"thumbprint":"48E06F5FC916533803650D04ACAB6133144E3236","der":"MIIBxDCCAWugAwIBAgIUYRwDaM6WB8VjAgZz5oAQR8NVVxkwCgYIKoZIzj0EAwIwLzEQMA4GA1UECgwHRXhhbXBsZTEbMBkGA1UEAwwSRXhhbXBsZSBQcm94eSBDQSAyMCAXDTI2MTIyNTAzNDYxMVoYDzIwOTUwNjA2MDM0NjExWjAvMRAwDgYDVQQKDAdFeGFtcGxlMRswGQYDVQQDDBJFeGFtcGxlIFByb3h5IENBIDIwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAS8Cdf0g71N5tN9my7n4WoG9sG0lbvkdCs0r45nHK801hVE7+UYt70M9fNJcv4K42hm9z+m1js2GHpN26LBRWuLo2MwYTAdBgNVHQ4EFgQUdKsPUNt0j8+zWEvYpjlKwmwlydIwHwYDVR0jBBgwFoAUdKsPUNt0j8+zWEvYpjlKwmwlydIwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAgQwCgYIKoZIzj0EAwIDRwAwRAIgWxYErAKx4Lk5GuZpW42A0XHOccPZ6ORKhtyakQDVNYwCIGKsgaq3cFZN8EHrIQkELp7vIhMMrK9k+zl7qHv0F5zJ"}]},"change":{"revision":"703e5b1856dc","at":"2030-01-07T12:00:50.175Z","boot":"1","needsRestart":true,"undone":false,"previous":{"variables":[{"name":"HTTP_PROXY","stored":null},{"name":"HTTPS_PROXY","stored":null},{"name":"NO_PROXY","stored":null},{"name":"SITE","stored":{"kind":"String","value":"before"}},{"name":"LICENCE","stored":null}],"certificates":[{"thumbprint":"48E06F5FC916533803650D04ACAB6133144E3236","der":"MIIBxDCCAWugAwIBAgIUYRwDaM6WB8VjAgZz5oAQR8NVVxkwCgYIKoZIzj0EAwIwLzEQMA4GA1UECgwHRXhhbXBsZTEbMBkGA1UEAwwSRXhhbXBsZSBQcm94eSBDQSAyMCAXDTI2MTIyNTAzNDYxMVoYDzIwOTUwNjA2MDM0NjExWjAvMRAwDgYDVQQKDAdFeGFtcGxlMRswGQYDVQQDDBJFeGFtcGxlIFByb3h5IENBIDIwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAS8Cdf0g71N5tN9my7n4WoG9sG0lbvkdCs0r45nHK801hVE7+UYt70M9fNJcv4K42hm9z+m1js2GHpN26LBRWuLo2MwYTAdBgNVHQ4EFgQUdKsPUNt0j8+zWEvYpjlKwmwlydIwHwYDVR0jBBgwFoAUdKsPUNt0j8+zWEvYpjlKwmwlydIwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAgQwCgYIKoZIzj0EAwIDRwAwRAIgWxYErAKx4Lk5GuZpW42A0XHOccPZ6ORKhtyakQDVNYwCIGKsgaq3cFZN8EHrIQkELp7vIhMMrK9k+zl7qHv0F5zJ","present":false}],"overrides":[{"service":"containerd","layer":"Environment","entries":["HTTP_PROXY=http://own.example:8080"]}]},"previouslyOwned":{"variables":[],"certificates":[]}},"rollout":{"id":"2030-01-07T12:00:01.860Z","previous":{"variables":[{"name":"HTTP_PROXY","stored":null},{"name":"HTTPS_PROXY","stored":null},{"name":"NO_PROXY","stored":null},{"name":"SITE","stored":{"kind":"String","value":"before"}},{"name":"LICENCE","stored":null}],"certificates":[{"thumbprint":"48E06F5FC916533803650D04ACAB6133144E3236","der":"MIIBxDCCAWugAwIBAgIUYRwDaM6WB8VjAgZz5oAQR8NVVxkwCgYIKoZIzj0EAwIwLzEQMA4GA1UECgwHRXhhbXBsZTEbMBkGA1UEAwwSRXhhbXBsZSBQcm94eSBDQSAyMCAXDTI2MTIyNTAzNDYxMVoYDzIwOTUwNjA2MDM0NjExWjAvMRAwDgYDVQQKDAdFeGFtcGxlMRswGQYDVQQDDBJFeGFtcGxlIFByb3h5IENBIDIwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAS8Cdf0g71N5tN9my7n4WoG9sG0lbvkdCs0r45nHK801hVE7+UYt70M9fNJcv4K42hm9z+m1js2GHpN26LBRWuLo2MwYTAdBgNVHQ4EFgQUdKsPUNt0j8+zWEvYpjlKwmwlydIwHwYDVR0jBBgwFoAUdKsPUNt0j8+zWEvYpjlKwmwlydIwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAgQwCgYIKoZIzj0EAwIDRwAwRAIgWxYErAKx4Lk5GuZpW42A0XHOccPZ6ORKhtyakQDVNYwCIGKsgaq3cFZN8EHrIQkELp7vIhMMrK9k+zl7qHv0F5zJ","present":false}],"overrides":[{"service":"containerd","layer":"Environment","entries":["HTTP_PROXY=http://own.example:8080"]}]},"previouslyOwned":{"variables":[],"certificates":[]}},"restarts":{"key":"703e5b1856dc/","count":1}}'
    cordoned: false
    annotations: {}
