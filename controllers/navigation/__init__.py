"""What a ship believes about its own motion, other ships and its thrusters."""
