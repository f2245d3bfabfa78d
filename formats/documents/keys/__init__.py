"""Files of keys, in which apps keep their strings. Each format's module parses it into `Node`s."""
