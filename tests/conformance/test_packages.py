"""Installs each package outside the checkout, and runs the docs' first program on it."""

import json
import os
import sys
import tarfile

import pytest

from programs import ROOT, run
from snippets import arrival, blocks, game, snippets


def built(pattern):
    (package,) = (ROOT / "build/packages").glob(pattern)
    return package


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_python_installs(server, tmp_path, source):
    """The git URL gives what is committed."""
    run(sys.executable, "-m", "venv", "--system-site-packages", tmp_path)
    python = tmp_path / "bin/python"
    # The dependencies and setuptools are Debian's. To pip, this 0 turns build isolation off.
    offline = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}
    if source == "wheel":
        run(python, "-m", "pip", "install", built("*.whl"), env=offline)
    else:
        (command,) = (code for code in blocks("sh") if code.startswith("pip install"))
        run("bash", "-ec", f". {tmp_path}/bin/activate; {command}", env=offline, cwd=ROOT)

    code = snippets("python", server.address)[0]
    assert arrival(run(python, "-I", "-c", code, cwd=tmp_path)) == pytest.approx([5, 0], abs=0.1)
    (package,) = tmp_path.glob("lib/*/site-packages/throng")
    assert (package / "py.typed").exists()
    assert (package / "v1/agent_pb2.pyi").exists()


def test_a_fresh_copy_packs_with_its_readme(tmp_path):
    run("git", "clone", "--quiet", ROOT, tmp_path)
    (packed,) = json.loads(run("npm", "pack", "--json", cwd=tmp_path / "clients/typescript"))
    assert {"README.md", "dist/index.js"} <= {file["path"] for file in packed["files"]}


def test_typescript_installs_with_its_types(server, tmp_path):
    (tmp_path / "package.json").write_text('{"type": "module"}')
    run("npm", "install", "--no-audit", "--no-fund", built("throng-*.tgz"), cwd=tmp_path)
    (code,) = snippets("ts", server.address)
    (tmp_path / "main.ts").write_text(code)

    tools = ROOT / "clients/typescript/node_modules"
    flags = ["--strict", "--module", "nodenext", "--typeRoots", tools / "@types", "--types", "node"]
    run(tools / ".bin/tsc", *flags, "main.ts", cwd=tmp_path)
    assert arrival(run("node", "main.js", cwd=tmp_path)) == pytest.approx([5, 0], abs=0.1)


def test_csharp_installs_from_its_nuget_package(server, direct, tmp_path):
    (tmp_path / "Game.csproj").write_text("""
        <Project Sdk="Microsoft.NET.Sdk">
          <PropertyGroup>
            <OutputType>Exe</OutputType>
            <TargetFramework>net8.0</TargetFramework>
            <Nullable>enable</Nullable>
            <ImplicitUsings>enable</ImplicitUsings>
          </PropertyGroup>
          <ItemGroup><PackageReference Include="Throng.Client" Version="*" /></ItemGroup>
        </Project>""")
    (tmp_path / "Main.cs").write_text(game("csharp", server, direct))
    (tmp_path / "Game.cs").write_text("""
        static class Game
        {
            static bool arrived;
            public static Task<string> FetchToken() => Task.FromResult("");
            public static Throng.Point ReadKeys() => new(4, 0);
            public static bool NextFrame() => !SpinWait.SpinUntil(() => arrived, 16);
            public static void Draw(ulong id, Throng.Point? at)
            {
                if (arrived = at?.X > 1.55) Console.WriteLine($"arrived at {at?.X:F2} {at?.Y:F2}");
            }
        }""")
    own = {
        "RESTORESOURCES": f"{os.environ['RESTORESOURCES']};{ROOT / 'build/packages'}",
        "NUGET_PACKAGES": str(tmp_path / "packages"),
        "ArtifactsPath": str(tmp_path / "artifacts"),
    }
    output = run(os.environ["DOTNET"], "run", env=own, cwd=tmp_path)
    assert arrival(output) == pytest.approx([1.6, 0], abs=0.2)


def test_each_file_of_the_unity_package_has_an_id_of_its_own():
    with tarfile.open(built("com.throng.*.tgz")) as package:
        names = set(package.getnames())
        metas = {name for name in names if name.endswith(".meta")}
        assert {"package/package.json", "package/Runtime/Generated/Frame.cs"} <= names
        assert {f"{name}.meta" for name in names - metas} <= metas
        assert len({package.extractfile(name).read() for name in metas}) == len(metas)
