from graphlib import CycleError, TopologicalSorter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.graph.dag import Cycle, Dag

IDS = st.sampled_from("abcdefgh")


@given(st.dictionaries(IDS, st.lists(IDS, max_size=2)))
def test_the_order_and_the_cycle_are_graphlibs(parents):
    dag = Dag(parents)
    try:
        expected = list(TopologicalSorter(dag.parents).static_order())
    except CycleError as error:
        with pytest.raises(Cycle) as raised:
            dag.order()
        assert raised.value.ids == error.args[1]
    else:
        assert dag.order() == expected
