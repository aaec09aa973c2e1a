"""The report, tables and picture of `sim3d inspect`."""
