"""Names in the cells of a CSV file, which a spreadsheet must not take for formulas, numbers or dates."""

import re

_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# A row that begins "total" is taken for the sheet's own by our readers.
_CONVERTED = re.compile(rf"(true|false|totals?|sum|average)\Z|({_MONTHS})[a-z]*[ ./-]*\d", re.IGNORECASE)


def text_cell(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet might read it as anything else."""
    return text if not text or (text[0].isalpha() and not _CONVERTED.match(text)) else f"'{text}"


def from_text_cell(cell: str) -> str:
    """The inverse of `text_cell`."""
    return cell[1:] if cell == text_cell(cell[1:]) else cell
