"""From text to terms: dictionary, tagger and abbreviations. No Django."""
