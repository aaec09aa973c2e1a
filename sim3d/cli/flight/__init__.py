"""What the commands that fly a scenario share: options, progress and the summary."""
