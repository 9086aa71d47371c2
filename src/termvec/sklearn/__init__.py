"""scikit-learn's text classes on termvec's engine."""
