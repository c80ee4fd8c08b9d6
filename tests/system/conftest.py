import pytest

pytest.register_assert_rewrite("harness")

from harness.daemon import Daemon  # noqa: E402
from harness.lttng import Lttng  # noqa: E402
from harness.machine import Machine  # noqa: E402


@pytest.fixture
def machine():
    machine = Machine()
    yield machine
    for log in machine.folder.glob("*.log"):
        print(f"--- {log.name}\n{log.read_text(errors='replace')[-6000:]}")
    machine.close()


@pytest.fixture
def daemon(machine):
    """clrtap with the default config, and LTTng daemons of its own."""
    return Daemon(machine).start()


@pytest.fixture
def services(machine):
    """LTTng daemons that outlive clrtap."""
    return Lttng(machine).start()
