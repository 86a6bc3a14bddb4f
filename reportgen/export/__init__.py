"""The numbers as data, for programs."""

from reportgen.export.document import to_dict
from reportgen.export.tidy import to_csv

__all__ = ["to_csv", "to_dict"]
