"""From a law's force and torque to pulses, allowing for the thrusters' minimum impulse."""
