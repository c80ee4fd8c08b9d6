import re

from .machine import SOURCE

RULE_FILES = sorted((SOURCE / "deploy/prometheus/rules").glob("*.yaml"))


def quickened_rules(folder, seconds_a_minute):
    """Copies of the rule files in which time runs faster. Thresholds stay as they are."""

    def shorten(match):
        minutes = int(match[1]) * {"m": 1, "h": 60, "d": 1440}[match[2]]
        return f"{minutes * seconds_a_minute}s"

    for file in RULE_FILES:
        (folder / f"rules-{file.name}").write_text(
            re.sub(r"\b(\d+)([mhd])\b", shorten, file.read_text())
        )
    return [str(folder / f"rules-{file.name}") for file in RULE_FILES]
