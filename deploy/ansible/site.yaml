---
# ansible-playbook --inventory HOSTS deploy/ansible/site.yaml
- name: Monitor .NET services with clrtap
  hosts: dotnet
  become: true
  roles:
    - clrtap
