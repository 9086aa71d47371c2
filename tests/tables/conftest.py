import pytest


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes, exactly as given, to a file of this name."""

    def save(content, name="reviews.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
