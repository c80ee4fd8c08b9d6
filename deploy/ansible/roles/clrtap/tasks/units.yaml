---
- name: Make each unit's folder
  ansible.builtin.file:
    path: /etc/systemd/system/{{ item }}.d
    state: directory
    mode: "0755"
  loop: "{{ clrtap_units }}"

- name: Opt units in
  ansible.builtin.copy:
    content: |
      [Service]
      EnvironmentFile=-/usr/share/clrtap/app{{ '-diagnostics' if clrtap_diagnostics else '' }}.env
    dest: /etc/systemd/system/{{ item }}.d/ansible-clrtap.conf
    mode: "0644"
  loop: "{{ clrtap_units }}"
  register: clrtap_opted_in
  notify: Apply the units

- name: Find the units that have been opted in
  ansible.builtin.find:
    paths: /etc/systemd/system
    patterns: ansible-clrtap.conf
    recurse: true
  register: clrtap_drop_ins

- name: Opt the others out
  ansible.builtin.file:
    path: /etc/systemd/system/{{ item }}.d/ansible-clrtap.conf
    state: absent
  loop: >-
    {{ clrtap_drop_ins.files | map(attribute='path') | map('dirname') | map('basename')
       | map('splitext') | map('first') | difference(clrtap_units) }}
  register: clrtap_opted_out
  notify: Apply the units
