"""Stand-ins for boards and their sensor."""
