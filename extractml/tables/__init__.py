"""Reads users' tables, in four stages that each hand a value to the next.

1. `files` turns a file or a DataFrame into a `Grid` of raw cells for each sheet.
2. `layout` finds the `Table` in those grids: its headers and its rows of data.
3. `cells` reads a table's columns as numbers or labels.
4. `study` makes a `Dataset` of the columns that a config names.

`sheet.py` runs the first three. `syntax` holds the spelling of numbers and units, which all of them need.
The other modules tell what a column or a row is for, by its header or its numbers, to `init` and the lab commands.
"""
