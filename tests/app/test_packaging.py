import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from tests.support.servers import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PACKAGES = {"app", "decoder", "model", "pdfio", "training"}


def imported():
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.split(".")[0]


def test_every_library_that_is_imported_is_declared():
    declared = {canonicalize_name(Requirement(line).name) for line in PROJECT["dependencies"]}
    providers = packages_distributions()
    libraries = set(imported()) - PACKAGES - sys.stdlib_module_names
    assert {name for name in libraries if declared.isdisjoint(map(canonicalize_name, providers.get(name, ())))} == set()


def test_every_python_that_the_locked_versions_support_is_accepted():
    assert all(version in SpecifierSet(PROJECT["requires-python"]) for version in ("3.11", "3.12", "3.13", "3.14"))
