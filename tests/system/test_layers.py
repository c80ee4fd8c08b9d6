"""The build enforces which folders may include which, and the manual shows the same."""

import re
import subprocess

from harness.machine import SOURCE


def test_the_manual_shows_the_declared_dependencies():
    layers = re.findall(r"^add_layer\(([^)]*)\)", (SOURCE / "lib/CMakeLists.txt").read_text(), re.M)
    declared = [layer.split("LIBRARIES")[0].replace("USES", "").split() for layer in layers]
    manual = (SOURCE / "docs/architecture.md").read_text()
    rows = re.findall(r"^\| `([a-z_/]+)` \| [^|]+ \| ([^|]*)\|$", manual, re.M)
    assert [[folder, *uses.replace(",", "").split()] for folder, uses in rows] == declared


def test_an_include_of_an_undeclared_folder_fails_the_build(tmp_path):
    def check(allowed):
        options = [f"-DFOLDER={tmp_path}", f"-DALLOWED={allowed}"]
        script = SOURCE / "cmake/check_includes.cmake"
        return subprocess.run(["cmake", *options, "-P", script], capture_output=True, text=True)

    (tmp_path / "one.cpp").write_text('#include "sources/lttng/live/viewer.hpp"\n')
    assert check("base;sources/lttng/live").returncode == 0
    refused = check("base;sources/lttng")
    assert refused.returncode != 0 and "sources/lttng/live" in refused.stderr
