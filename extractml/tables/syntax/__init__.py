"""What a piece of text says by itself: a number, a unit or a mark. It knows no table, so every stage may use it."""
