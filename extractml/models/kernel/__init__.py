"""Kernel machines: `lssvm` and `svr`."""
