"""The smallest changes that give a wanted translation. Each is checked by decoding."""
