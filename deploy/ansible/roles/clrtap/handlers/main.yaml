---
# A restart loses no counts, and unlike a reload it applies every key.
- name: Restart clrtap
  ansible.builtin.systemd:
    name: clrtap
    state: restarted

- name: Reload systemd
  listen: Apply the units
  ansible.builtin.systemd:
    daemon_reload: true

# The systemd module would also start a unit that somebody has stopped.
- name: Restart the units that changed  # noqa: command-instead-of-module
  listen: Apply the units
  ansible.builtin.command:
    argv: [systemctl, try-restart, --, "{{ item }}"]
  loop: >-
    {{ (clrtap_opted_in.results + clrtap_opted_out.results) | select('changed') | map(attribute='item') | list }}
  when: clrtap_restart_units
  changed_when: true
