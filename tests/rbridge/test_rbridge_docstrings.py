"""The examples in the bridge's docstrings run."""

import doctest

from s4vm_formula import rbridge


def test_each_function_has_an_example_that_runs(embedded):
    results = {
        test.name.rpartition(".")[2]: doctest.DocTestRunner().run(test)
        for test in doctest.DocTestFinder().find(rbridge)
    }
    assert all(results[name].attempted and not results[name].failed for name in rbridge.__all__)
