"""Three-line tables as Word's XML, which is written directly, as python-docx takes minutes over a long table."""

from collections.abc import Iterator
from dataclasses import dataclass

from extractml.typeset.blocks import Table
from extractml.typeset.measures import column_groups, decimal_indents
from extractml.typeset.numbering import Number
from extractml.typeset.spans import Text, bold, italic, joined
from extractml.typeset.table_layout import CELL_MARGIN_POINTS, PAGE_POINTS, TABLE_POINTS, TableLayout, laid_out
from extractml.typeset.word.paragraphs import KEEP_WITH_NEXT, TextWriter, paragraph_xml
from extractml.typeset.word.styles import THICK_RULE

_KEPT_TOGETHER = 36  # a table with up to so many rows stays on one page
_FEWEST_ON_A_PAGE = 3  # rows of a longer one
_THIN = 'w:val="single" w:sz="4" w:space="0" w:color="000000"'
_ALIGNMENTS = {"left": "left", "centre": "center", "decimal": "center"}


def table_xml(table: Table, number: Number, text: TextWriter) -> Iterator[str]:
    """Writes a table between its caption and its footnote."""
    parts = laid_out(table)
    for part in parts:
        if part is parts[0]:
            yield text.caption(number, table.caption, KEEP_WITH_NEXT)
        else:
            yield text.paragraph("Caption", bold(f"{number}. ") + italic("Continued."), KEEP_WITH_NEXT)
        yield _Grid(part, text, has_note=part is parts[-1] and bool(table.notes)).xml()
    if table.notes:
        yield text.paragraph("TableNote", joined(" ", table.notes))
    else:
        yield paragraph_xml("TableText", "")  # Word has no space after a table


def _twips(points: float) -> int:
    return round(20 * points)


@dataclass(frozen=True)
class _Grid:
    """The rows and cells of one part of a table."""

    layout: TableLayout
    text: TextWriter
    has_note: bool

    def xml(self) -> str:
        margin = f'w:w="{_twips(CELL_MARGIN_POINTS)}" w:type="dxa"'
        properties = (
            f'<w:tblStyle w:val="ThreeLineTable"/><w:tblW w:w="{_twips(PAGE_POINTS)}" w:type="dxa"/>'
            f'<w:jc w:val="center"/><w:tblBorders><w:top {THICK_RULE}/><w:bottom {THICK_RULE}/></w:tblBorders>'
            f'<w:tblLayout w:type="fixed"/><w:tblCellMar><w:left {margin}/><w:right {margin}/></w:tblCellMar>'
        )
        grid = "".join(f'<w:gridCol w:w="{_twips(width)}"/>' for width in self.layout.widths)
        header = "".join(f"<w:tr><w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>{row}</w:tr>" for row in self._header())
        body = "".join(f"<w:tr><w:trPr><w:cantSplit/></w:trPr>{row}</w:tr>" for row in self._body())
        return f"<w:tbl><w:tblPr>{properties}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{header}{body}</w:tbl>"

    def _header(self) -> Iterator[str]:
        """The row of spanning headers, if there are any, and that of the columns' own."""
        table = self.layout.table
        widths = self.layout.widths
        ruled = f'<w:tcBorders><w:bottom {_THIN}/></w:tcBorders><w:vAlign w:val="bottom"/>'
        if any(column.group for column in table.columns):
            cells = []
            for group in column_groups(table):
                title = table.columns[group[0]].group
                span = f'<w:gridSpan w:val="{len(group)}"/><w:vAlign w:val="bottom"/>'
                # The rule is the paragraph's, so that there is a gap between those of neighbouring groups.
                rule = f"<w:pBdr><w:bottom {_THIN}/></w:pBdr>" * bool(title)
                layout = f'{KEEP_WITH_NEXT}{rule}<w:jc w:val="center"/>'
                cells.append(self._cell(title, sum(widths[at] for at in group), span, layout))
            yield "".join(cells)
        cells = []
        for column, width in zip(table.columns, widths, strict=True):
            layout = f'{KEEP_WITH_NEXT}<w:jc w:val="{_ALIGNMENTS[column.align]}"/>'
            cells.append(self._cell(column.header, width, ruled, layout))
        yield "".join(cells)

    def _body(self) -> Iterator[str]:
        table = self.layout.table
        alignments = [self._alignments(at) for at in range(len(table.columns))]
        for row in range(table.row_count):
            keep = KEEP_WITH_NEXT * self._stays_with_next(row)
            rule = f"<w:tcBorders><w:top {_THIN}/></w:tcBorders>" * (row in table.rules)
            yield "".join(
                self._cell(column.cells[row], width, rule, keep + alignment[row])
                for column, width, alignment in zip(table.columns, self.layout.widths, alignments, strict=True)
            )

    def _stays_with_next(self, row: int) -> bool:
        count = self.layout.table.row_count
        if row == count - 1:
            return self.has_note
        return count <= _KEPT_TOGETHER or row < _FEWEST_ON_A_PAGE - 1 or row >= count - _FEWEST_ON_A_PAGE

    def _alignments(self, at: int) -> list[str]:
        """How each cell of a column is aligned. Numbers stand in its middle, with their points in line."""
        column = self.layout.table.columns[at]
        if column.align != "decimal":
            return [f'<w:jc w:val="{_ALIGNMENTS[column.align]}"/>'] * len(column.cells)
        points = self.layout.points
        indents, text_width = decimal_indents(column)
        margin = max(self.layout.widths[at] - 2 * CELL_MARGIN_POINTS - text_width * points, 0) / 2
        return [f'<w:ind w:right="{_twips(margin + indent * points)}"/><w:jc w:val="right"/>' for indent in indents]

    def _cell(self, content: Text, width: float, cell_properties: str, paragraph_properties: str) -> str:
        points = None
        if self.layout.points != TABLE_POINTS:
            points = self.layout.points
            paragraph_properties += f'<w:rPr><w:sz w:val="{round(2 * points)}"/></w:rPr>'
        paragraph = paragraph_xml("TableText", self.text.runs(content, points), paragraph_properties)
        return f'<w:tc><w:tcPr><w:tcW w:w="{_twips(width)}" w:type="dxa"/>{cell_properties}</w:tcPr>{paragraph}</w:tc>'
