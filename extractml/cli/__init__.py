"""One thin module per command: parse, call, print. Numerical libraries load only when a command runs."""
