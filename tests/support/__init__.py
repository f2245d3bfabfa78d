"""What several test files share: oracles, random cases, samples and tiny models."""
