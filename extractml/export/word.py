"""Tables in Word, ruled as journals print them."""

import io
from collections.abc import Mapping

import docx
import pandas as pd
from docx.document import Document

from extractml.export.cells import readable


def add_table(document: Document, table: pd.DataFrame) -> None:
    rows = [[str(name) for name in table.columns], *readable(table)]
    grid = document.add_table(len(rows), table.shape[1])
    for row, cells in zip(grid.rows, rows, strict=True):
        for cell, text in zip(row.cells, cells, strict=True):
            cell.text = text


def document_of(tables: Mapping[str, pd.DataFrame]) -> bytes:
    document = docx.Document()
    for title, table in tables.items():
        document.add_paragraph(title, style="Caption")
        add_table(document, table)
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()
