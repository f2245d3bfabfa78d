"""What overrules the search: corrections, glossary terms and literals."""
