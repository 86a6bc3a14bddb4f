"""What the package assumes of msgspec's structs."""

import pickle

import pytest
from propcache import cached_property

from reportgen.records import Record, field, replace


class Square(Record):
    side: int
    notes: dict = field(default_factory=dict)

    @cached_property
    def area(self):
        return self.side**2


def test_a_changed_copy_computes_its_cached_values_again():
    square = Square(2)
    assert (square.area, replace(square, side=3).area) == (4, 9)


def test_a_record_is_frozen_and_shares_no_default():
    with pytest.raises(AttributeError):
        Square(2).side = 3
    assert Square(2).notes is not Square(2).notes


def test_a_record_can_be_sent_to_a_cluster():
    assert pickle.loads(pickle.dumps(Square(2))) == Square(2)
