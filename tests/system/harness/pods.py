"""Runs the containers of deploy/kubernetes in namespaces, with what their manifests give them."""

import re
import shlex
import tempfile
from pathlib import Path

import yaml

from .machine import CLRTAP, DOTNET, MOUNTS, SOURCE, WORKLOAD

BRIDGE = MOUNTS / "build/lib/clrtap"


def manifests(name):
    """By kind."""
    text = (SOURCE / "deploy/kubernetes" / name).read_text()
    return {document["kind"]: document for document in yaml.safe_load_all(text)}


def confined(container):
    """The command prefix that applies a securityContext."""
    context = container["securityContext"]
    assert context["capabilities"]["drop"] == ["ALL"]
    kept = "".join(f",+{name.lower()}" for name in context["capabilities"].get("add", []))
    return ["setpriv", "--no-new-privs", "--inh-caps=-all", f"--bounding-set=-all{kept}"]


def make_volumes(machine, pod):
    """As the kubelet does. Returns the path on the node by name."""
    paths, fresh = {}, Path(tempfile.mkdtemp(dir=machine.folder))
    for volume in pod["volumes"]:
        host = volume.get("hostPath") or {"path": fresh / volume["name"]}
        path = paths[volume["name"]] = Path(host["path"])
        if host.get("type") == "FileOrCreate":
            path.exists() or path.touch(0o644)
        else:
            path.mkdir(exist_ok=True)
    return paths


def example_pod():
    return manifests("example-app.yaml")["Pod"]["spec"]


def app_command(machine, without=(), pod=None, host=()):
    """The example pod: its own pid, mount and network namespaces, and a root that has only
    .NET, the workload and the C and C++ libraries. `without` names volumes to leave out.
    `host` is a command prefix for both containers."""
    pod = pod or example_pod()
    (init,), (app,) = pod["initContainers"], pod["containers"]
    volumes = make_volumes(machine, pod)
    mounted = {mount["mountPath"]: volumes[mount["name"]] for mount in init["volumeMounts"]}
    assert init["command"][:2] == ["clrtap-prepare-app", "/usr/lib/clrtap"]
    prepare = SOURCE / "deploy/docker/prepare-app.sh"
    arguments = [BRIDGE, mounted[init["command"][2]]]
    machine.run(*host, *confined(init), "sh", "-s", *arguments, input=prepare.read_text())

    runtime = next(DOTNET.parent.glob("shared/Microsoft.NETCore.App/*/libcoreclr.so"))
    libraries = set(re.findall(r"\s(/\S+) \(", machine.run("ldd", DOTNET, runtime).stdout))
    mounts = [(Path(path), path, True) for path in sorted(libraries) if str(MOUNTS) not in path]
    mounts += [(DOTNET.parent, DOTNET.parent, True), (WORKLOAD.parent, "/app", True)]
    mounts += [(Path(f"/dev/{name}"), f"/dev/{name}", False) for name in ("null", "urandom")]
    for mount in app["volumeMounts"]:
        if mount["name"] not in without:
            mounts.append((volumes[mount["name"]], mount["mountPath"], mount.get("readOnly")))

    root = machine.folder / "pod"
    root.mkdir(exist_ok=True)
    script = [
        f"mount -t tmpfs -o mode=755 tmpfs {root}; cd {root}",
        "mkdir -p proc sys var run dev; mkdir -m 1777 tmp dev/shm; ln -s /run var/run",
        "mount -t proc proc proc; mount -t sysfs -o ro sysfs sys",
    ]
    for source, target, read_only in mounts:
        create = "mkdir" if source.is_dir() else "touch"
        script.append(f"mkdir -p .{Path(target).parent}; {create} .{target}")
        script.append(f"mount --bind {'-o ro' if read_only else ''} {source} .{target}")
    user = app["securityContext"]["runAsUser"]
    variables = [f"{variable['name']}={variable['value']}" for variable in app["env"]]
    # After pivot_root only the app's own files could be run, so this moves the root instead.
    start = ["chroot", f"--userspec={user}:{user}", ".", str(DOTNET), "/app/Workload.dll", "serve"]
    script.append("mount --move . /; exec " + shlex.join(["env", *variables, *start]))
    namespaces = ["--pid", "--mount", "--net", "--fork", "--kill-child"]
    return [*host, "unshare", *namespaces, "sh", "-ec", "\n".join(script)]


def start_daemon_set(machine, daemon):
    """Starts `daemon` with the DaemonSet's config and capabilities, and a read-only root."""
    documents = manifests("daemonset.yaml")
    pod = documents["DaemonSet"]["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    assert pod["hostPID"] and container["securityContext"]["readOnlyRootFilesystem"]
    volumes = make_volumes(machine, pod)
    daemon.config_file.write_text(documents["ConfigMap"]["data"]["clrtap.yaml"])
    script = ["mount -o remount,bind,ro /"]
    for mount in container["volumeMounts"]:
        if not mount.get("readOnly"):
            source, target = volumes[mount["name"]], mount["mountPath"]
            script.insert(0, f"mkdir -p {target}; mount --bind {source} {target}")
    script.insert(0, "mount -t tmpfs tmpfs /var/lib")  # So that no folder is made in the real one.
    script.append("mount -o remount,bind,ro /var/lib")
    script.append('mount -o remount,bind,ro /run; exec "$@"')
    inside = ["unshare", "--mount", "sh", "-ec", "\n".join(script), "-", *confined(container)]
    with daemon.log_file.open("a") as log:
        command = [*inside, CLRTAP, "run", "--config", daemon.config_file]
        daemon.process = machine.start(*command, stderr=log)
    return inside
