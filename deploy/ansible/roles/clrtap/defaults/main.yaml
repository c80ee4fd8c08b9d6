---
# meta/argument_specs.yml explains these.
clrtap_package_file: ""
clrtap_config: {}
clrtap_units: []
clrtap_diagnostics: false
clrtap_restart_units: false
