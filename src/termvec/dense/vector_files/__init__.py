"""Reading and writing the word-vector files of word2vec, GloVe, fastText and spaCy."""
