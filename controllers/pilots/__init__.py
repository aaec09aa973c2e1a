"""The pilots: state machines that choose a law and its goal, and report how the job went."""
