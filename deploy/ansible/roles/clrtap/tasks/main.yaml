---
- name: Install clrtap
  ansible.builtin.import_tasks: install.yaml

- name: Write the config
  ansible.builtin.copy:
    content: "{{ clrtap_service_config | combine(clrtap_config, recursive=true) | to_nice_yaml }}"
    dest: /etc/clrtap/clrtap.yaml
    owner: root
    mode: "0644"
    validate: clrtap check-config %s
  vars:
    clrtap_service_config:
      state_dir: /run/clrtap
      lttng:
        start_daemons: false
  notify: Restart clrtap

- name: Run clrtap
  ansible.builtin.systemd:
    name: clrtap
    enabled: true
    state: started

- name: Opt units in and out
  ansible.builtin.import_tasks: units.yaml
