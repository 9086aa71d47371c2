"""scikit-learn's text classes on termvec's engine: change the import line and get the same results."""

from termvec.sklearn.count import CountVectorizer
from termvec.sklearn.hashing import HashingVectorizer
from termvec.sklearn.tfidf import TfidfTransformer, TfidfVectorizer

__all__ = ["CountVectorizer", "HashingVectorizer", "TfidfTransformer", "TfidfVectorizer"]
