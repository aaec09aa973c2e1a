"""Compiled guidance laws: from an estimated state and a goal to a force and torque."""
