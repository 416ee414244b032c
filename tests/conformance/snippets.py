"""The programs in docs/clients.md."""

import re

from programs import ROOT

_DEFAULT = "127.0.0.1:50051"


def blocks(language: str) -> list[str]:
    page = (ROOT / "docs/clients.md").read_text()
    return re.findall(f"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


def snippets(language: str, address: str) -> list[str]:
    """The blocks that call a server, in order, aimed at `address` in place of the default one."""
    return [code.replace(_DEFAULT, address) for code in blocks(language) if _DEFAULT in code]


def arrival(output: str) -> list[float]:
    """Where the first program of a language says that its agent arrived."""
    assert output.startswith("arrived at")
    return [float(number) for number in re.findall(r"-?[\d.]+", output)]
