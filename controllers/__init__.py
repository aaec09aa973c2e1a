"""The thruster array and the pilots that command it."""
