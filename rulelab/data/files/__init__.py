"""Tables from files as people have them. See docs/files.md."""

from rulelab.data.files.cells import read_cells
from rulelab.data.files.new_rows import read_table
from rulelab.data.files.read import read_dataset
from rulelab.data.values.options import ReadOptions

__all__ = ["ReadOptions", "read_cells", "read_dataset", "read_table"]
