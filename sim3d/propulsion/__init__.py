"""What thrusters do: thrust, health, power and propellant."""
