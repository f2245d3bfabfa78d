"""Grammar files in the syntaxes of cdec, Joshua and Moses."""
