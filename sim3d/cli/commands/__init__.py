"""One module for each command. A module defines a function of its own name, less any final `_`."""
