# A part of what `wproxy diff` checks. It reads no service's process, certificate or cluster.
- hosts: all
  gather_facts: false
  tasks:
    - name: The proxy variables are set
      ansible.windows.win_environment:
        level: machine
        variables: '{{ proxy_variables }}'

    - name: The shutdown script is registered
      ansible.windows.win_regedit:
        path: HKLM:\SOFTWARE\Microsoft\Windows\CurrentVersion\Group Policy\State\Machine\Scripts\Shutdown\0\0
        name: Script
        data: '{{ shutdown_script }}'

    - name: The shutdown script exists
      ansible.windows.win_stat:
        path: '{{ shutdown_script }}'
      register: script
      failed_when: not script.stat.exists
