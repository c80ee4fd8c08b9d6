---
argument_specs:
  main:
    short_description: Install clrtap, and opt .NET services in to it
    options:
      clrtap_package_file:
        type: str
        description: A .deb on the control node. If empty, the hosts' repositories must have clrtap.
      clrtap_config:
        type: dict
        description: The content of clrtap.yaml.
      clrtap_units:
        type: list
        elements: str
        description: All the units to monitor, such as shop.service. Others are opted out again.
      clrtap_diagnostics:
        type: bool
        description: Whether those units also connect their diagnostics port.
      clrtap_restart_units:
        type: bool
        description: Whether to restart a running unit whose setting has changed.
