"""Installs each package outside the checkout, and runs the docs' first program on it."""

import sys

import pytest

from programs import ROOT, run
from snippets import arrival, snippets


def built(pattern):
    (package,) = (ROOT / "build/packages").glob(pattern)
    return package


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_python_installs(server, tmp_path, source):
    """The git URL gives what is committed."""
    url = f"git+{ROOT.as_uri()}#subdirectory=clients/python"
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", tmp_path)
    python = tmp_path / "bin/python"
    install = [python, "-m", "pip", "install", "--no-index", "--no-build-isolation"]
    run(*install, built("*.whl") if source == "wheel" else url, cwd=tmp_path)

    code = snippets("python", server.address)[0]
    assert arrival(run(python, "-I", "-c", code, cwd=tmp_path)) == pytest.approx([5, 0], abs=0.1)
    (package,) = tmp_path.glob("lib/*/site-packages/throng")
    assert (package / "py.typed").exists()
    assert (package / "v1/agent_pb2.pyi").exists()


def test_typescript_installs_with_its_types(server, tmp_path):
    (tmp_path / "package.json").write_text('{"type": "module"}')
    run("npm", "install", "--no-audit", "--no-fund", built("*.tgz"), cwd=tmp_path)
    (code,) = snippets("ts", server.address)
    (tmp_path / "main.ts").write_text(code)

    tools = ROOT / "clients/typescript/node_modules"
    flags = ["--strict", "--module", "nodenext", "--typeRoots", tools / "@types", "--types", "node"]
    run(tools / ".bin/tsc", *flags, "main.ts", cwd=tmp_path)
    assert arrival(run("node", "main.js", cwd=tmp_path)) == pytest.approx([5, 0], abs=0.1)
