# Tries wproxy's assumptions on real Windows, with the runner as its own node. It restarts nothing.
# actionlint accepts this workflow, but it has never run. See docs/dev/windows-assumptions.md.
name: Windows assumptions

on:
  workflow_dispatch:
  push:
    branches: [main]
  pull_request:
    paths: [scripts/**, src/ssh/**, src/windows/**, test/windows/**, .github/workflows/windows.yml]

permissions:
  contents: read

jobs:
  read-only:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2022, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: powershell
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm ci --no-audit --no-fund

      - name: Install Win32-OpenSSH
        run: |
          if (-not (Get-Service sshd -ErrorAction Ignore)) {
            # The capability comes from Windows Update, which the runner has turned off.
            Set-Service wuauserv -StartupType Manual
            Add-WindowsCapability -Online -Name OpenSSH.Server~~~~0.0.1.0
          }

      - name: Give the suite something to find
        run: |
          # Logs that would show a leaked password.
          $policy = 'HKLM:\SOFTWARE\Policies\Microsoft\Windows\PowerShell'
          $null = New-Item "$policy\ModuleLogging\ModuleNames", "$policy\ScriptBlockLogging" -Force
          Set-ItemProperty "$policy\ModuleLogging" EnableModuleLogging 1
          Set-ItemProperty "$policy\ModuleLogging\ModuleNames" '*' '*'
          Set-ItemProperty "$policy\ScriptBlockLogging" EnableScriptBlockLogging 1
          # A service with a variable of its own.
          Set-ItemProperty HKLM:\SYSTEM\CurrentControlSet\Services\sshd Environment @('NO_PROXY=check.example') -Type MultiString
          # A WinHTTP proxy that every request bypasses.
          netsh winhttp set proxy 'proxy-server=127.0.0.1:3128' 'bypass-list=*;<local>'

      - name: Start sshd on the loopback address
        working-directory: ${{ runner.temp }}
        run: |
          $ssh = "$env:ProgramData\ssh"
          $keygen = "$env:SystemRoot\System32\OpenSSH\ssh-keygen.exe"
          # Its first start makes its folder and its host keys.
          Set-Service sshd -StartupType Manual
          Start-Service sshd
          Set-Content "$ssh\sshd_config" 'ListenAddress 127.0.0.1', 'AuthorizedKeysFile __PROGRAMDATA__/ssh/administrators_authorized_keys'
          & $keygen -q -t ed25519 -N '""' -f id_ed25519
          Copy-Item id_ed25519.pub "$ssh\administrators_authorized_keys"
          icacls "$ssh\administrators_authorized_keys" /inheritance:r /grant '*S-1-5-32-544:F' /grant '*S-1-5-18:F'
          Set-Content known_hosts "127.0.0.1 $(Get-Content "$ssh\ssh_host_ed25519_key.pub")"
          Restart-Service sshd

      - name: Try the assumptions
        env:
          INVENTORY: |
            cluster: none
            proxy: { source: none }
            ssh:
              user: runneradmin
              privateKey: ./id_ed25519
              knownHosts: ./known_hosts
              config: none
            services: [sshd]
            hosts: [{ name: runner, address: 127.0.0.1 }]
        run: |
          Set-Content "$env:RUNNER_TEMP\inventory.yaml" $env:INVENTORY
          $report = npm.cmd run -s test:windows -- --inventory "$env:RUNNER_TEMP\inventory.yaml" --host runner
          $report
          $report | Out-File $env:GITHUB_STEP_SUMMARY -Append -Encoding utf8
