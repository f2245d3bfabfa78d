"""Raw parallel text to a tuned model: reading, the stages, and the presets."""
