"""The programs in docs/clients.md."""

import re

from programs import ROOT

_DEFAULT = "127.0.0.1:50051"


def snippets(language: str, address: str) -> list[str]:
    """Those that call a server, in order, and aimed at `address` in place of the default one."""
    page = (ROOT / "docs/clients.md").read_text()
    found = re.findall(f"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    return [code.replace(_DEFAULT, address) for code in found if _DEFAULT in code]


def arrival(output: str) -> list[float]:
    """Where the first program of a language says that its agent arrived."""
    assert output.startswith("arrived at")
    return [float(number) for number in re.findall(r"-?[\d.]+", output)]
