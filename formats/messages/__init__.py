"""Messages with plurals and selections, in any format."""
