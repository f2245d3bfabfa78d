"""Learning the grammar that generated a parallel text: by sampling, EM or variational Bayes."""
