"""The numbers as data, for programs."""

from reportgen.export.document import to_dict
from reportgen.export.items import items_file
from reportgen.export.tidy import to_csv

__all__ = ["items_file", "to_csv", "to_dict"]
