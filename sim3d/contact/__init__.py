"""Moving bodies through a step, in contact or not, and joining latched ones into stacks."""
