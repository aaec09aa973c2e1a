"""A ship on sensors: where their readings, on the true side, meet its filters, on the believed side."""
