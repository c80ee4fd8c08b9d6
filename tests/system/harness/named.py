import shutil

from .app import App, traced
from .machine import WORKLOAD


def named_app(machine, name, *flags, **options):
    """The workload under another app name. `flags` are for `clrtap exec`."""
    assembly = machine.folder / f"{name}.dll"
    if not assembly.exists():
        shutil.copy(WORKLOAD, assembly)
        settings = ".runtimeconfig.json"
        shutil.copy(WORKLOAD.with_suffix(settings), assembly.with_suffix(settings))
    command = traced("serve", assembly=assembly)
    return App(machine, [*command[:2], *flags, *command[2:]], **options)
