"""The figures that a run can have: what each shows, its caption, and the numbers behind it."""
