"""termvec info"""

from termvec.cli.options import ModelFile
from termvec.cli.printing import show


def info(model: ModelFile) -> None:
    """Check a saved model, and print its kind, size and settings."""
    from termvec.store.description import describe

    facts = describe(model)
    width = max(map(len, facts))
    for name, value in facts.items():
        show(f"{name:<{width}}  {value}")
