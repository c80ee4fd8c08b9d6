---
galaxy_info:
  author: The clrtap authors
  description: Installs clrtap, and opts .NET services in to it
  license: MIT
  min_ansible_version: "2.14"
  platforms:
    - name: Debian
      versions: [all]
