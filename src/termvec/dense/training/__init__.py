"""The machinery behind Word2Vec, FastText and GloVe."""
