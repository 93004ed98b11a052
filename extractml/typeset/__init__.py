"""Names, numbers, tables and equations as a journal prints them."""
