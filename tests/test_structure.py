"""The shape of the source, as far as `lint-imports` cannot say it."""

import ast
from collections import Counter
from graphlib import TopologicalSorter

import grimp

from tests.conftest import ROOT


def test_no_modules_import_each_other_in_a_ring_even_inside_functions():
    graph = grimp.build_graph("dronesim", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)  # A ring raises, and is named.


def test_tools_do_not_import_tests():
    graph = grimp.build_graph("tools", include_external_packages=True, cache_dir=None)
    assert "dronesim" in graph.modules
    assert "tests" not in graph.modules


def test_different_things_do_not_share_a_class_name():
    trees = (ast.parse(path.read_bytes()) for path in (ROOT / "dronesim").rglob("*.py"))
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []
