import io

import docx
from docx.oxml.ns import qn

from extractml.typeset.blocks import Column, Equation, Fraction, Heading, Paragraph, Place, Table
from extractml.typeset.numbering import within_limit
from extractml.typeset.spans import P, italic, ref, rich, see, sub, sup
from extractml.typeset.word import word_file


def opened(blocks, place=Place.PAPER):
    return docx.Document(io.BytesIO(word_file(blocks, place=place)))


def table(key, columns=2, **options):
    return Table(key, key, [Column(f"c{index}", ["1234.5", "−6.25**"]) for index in range(columns)], **options)


def test_each_file_has_its_own_blocks_and_refers_to_the_others():
    blocks = [
        Heading("Results", 1),
        Heading("Fit"),
        Paragraph(rich("See ", ref("absent", "first"), see("second"), see("absent"), "; ", P, " *1* <b>\x00")),
        table("first"),
        Heading("Details"),
        table("second", place=Place.SUPPLEMENT),
        Paragraph("Advice", Place.HTML),
    ]
    paper = [paragraph for paragraph in opened(blocks).paragraphs if paragraph.text]
    assert [(paragraph.style.name, paragraph.text) for paragraph in paper] == [
        ("Heading 1", "Results"),
        ("Heading 2", "Fit"),
        ("Normal", "See Table 1 (Table S1); p *1* <b>\ufffd"),
        ("Caption", "Table 1. first"),
    ]
    assert [run.text for run in paper[2].runs if run.italic] == ["p"]
    supplement = opened(blocks, Place.SUPPLEMENT).paragraphs
    assert [paragraph.text for paragraph in supplement if paragraph.text] == ["Details", "Table S1. second"]


def test_a_wide_table_is_cut_into_parts_that_fit_and_each_part_counts():
    wide = table("wide", 30, priority=1)
    document = opened([wide])
    page = document.sections[0]
    headers = [[cell.text for cell in part.rows[0].cells] for part in document.tables]
    assert len(headers) == 3 and {names[0] for names in headers} == {"c0"}
    assert [name for names in headers for name in names[1:]] == [f"c{index}" for index in range(1, 30)]
    for part in document.tables:
        room = page.page_width - page.left_margin - page.right_margin
        assert sum(column.width for column in part.columns) <= 1.002 * room
        assert part.rows[0]._tr.find(f".//{qn('w:tblHeader')}") is not None
    kept = within_limit([table("last", priority=9), table("usual"), wide], 4)
    assert [block.place for block in kept] == [Place.SUPPLEMENT, Place.PAPER, Place.PAPER]


def test_a_long_equation_is_one_piece_of_maths_on_several_lines():
    terms = [f" + {index}.125" + italic("X") + sub(str(index)) + sup("2") for index in range(20)]
    body = opened([Equation("y", [(italic("Y"), " = ", Fraction("1", "2")), *terms])]).element.body
    (maths,) = body.iter(qn("m:oMath"))
    assert 2 < len(maths.find(qn("m:eqArr"))) < 6
    assert len(list(maths.iter(qn("m:sSubSup")))) == 20 and len(list(maths.iter(qn("m:f")))) == 1
    assert "".join(text.text for text in maths.iter(qn("m:t"))).startswith("Y=12+0.125X02+1.125X12")
