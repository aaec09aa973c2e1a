"""A ship's thrusters as users and pilots command them: on-times in, a configuration out."""
