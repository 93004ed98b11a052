"""Word files with real styles, caption numbers, three-line tables and editable equations."""

from extractml.typeset.word.document import Picture, word_file

__all__ = ["Picture", "word_file"]
