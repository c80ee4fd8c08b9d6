---
- name: Install clrtap from the repositories
  ansible.builtin.package:
    name: clrtap
  when: clrtap_package_file | length == 0

- name: Install clrtap from a file
  when: clrtap_package_file | length > 0
  block:
    - name: Copy the package
      ansible.builtin.copy:
        src: "{{ clrtap_package_file }}"
        dest: /var/cache/clrtap.deb
        mode: "0644"

    - name: Install the package
      ansible.builtin.apt:
        deb: /var/cache/clrtap.deb
        install_recommends: false
