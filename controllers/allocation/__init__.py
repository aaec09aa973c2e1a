"""Control allocation: from a wanted force and torque to a thrust for each thruster."""
