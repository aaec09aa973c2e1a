"""What a ship measures: its sensors' settings, their errors, and the readings that they give."""
