"""Finding a sentence transformer's files, in a folder or on the Hugging Face Hub, and what they say of pooling."""

import json
import re
from pathlib import Path
from typing import Any

from termvec.runtime.errors import InputError, import_extra, warn
from termvec.runtime.progress import SECONDS_BEFORE_SHOWING

NETWORKS = ("onnx/model.onnx", "model.onnx")
POOLING_FILES = ["modules.json", "sentence_bert_config.json", "*_Pooling/config.json"]
MODEL_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", *NETWORKS, "*model.onnx_data", *POOLING_FILES]
POOLING_OF_FLAG = {"mean_tokens": "mean", "cls_token": "cls", "max_tokens": "max"}
USUAL_WINDOW = 512

_HUB_NAME = re.compile(r"[A-Za-z0-9][\w-]*/\w[\w.-]*", re.ASCII)
_FILE_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]*$")


def is_hub_name(name: str) -> bool:
    """Whether this is `owner/model`. Versions such as `v1.5` end models' names, and suffixes such as `.tv` do not."""
    return bool(_HUB_NAME.fullmatch(name)) and not _FILE_SUFFIX.search(name)


def find_folder(model: str, revision: str | None) -> Path:
    if Path(model).expanduser().is_dir():
        return Path(model).expanduser()
    if not is_hub_name(model):
        raise InputError(
            f"{model} is neither a folder nor a Hugging Face name such as Xenova/all-MiniLM-L6-v2. Check the name."
        )
    return _download(model, revision, MODEL_FILES)


def find_network(folder: Path, model: str) -> Path:
    networks = [folder / name for name in NETWORKS if (folder / name).is_file()]
    if not networks or not (folder / "tokenizer.json").is_file():
        raise InputError(
            f"{model} needs tokenizer.json and {' or '.join(NETWORKS)}. "
            "Use a model that has been exported to ONNX, such as Xenova/all-MiniLM-L6-v2."
        )
    return networks[0]


def find_recipe(folder: Path, is_download: bool) -> Path:
    """The folder with the model's sentence-transformers settings.

    Many ONNX exports on the Hub leave those behind, in the model that their config.json names as its source.
    """
    source = _read_json(folder / "config.json").get("_name_or_path", "")
    if (folder / "modules.json").is_file() or not is_download or not is_hub_name(source):
        return folder
    try:
        return _download(source, None, POOLING_FILES)
    except InputError:
        warn(f"The pooling of {source} could not be fetched. Unless pooling= is given, the mean is used.")
        return folder


def read_pooling(recipe: Path, model: str) -> str:
    """The mean, unless the model says otherwise."""
    modules = [module["type"].rpartition(".")[2] for module in _read_json(recipe / "modules.json") or ()]
    settings = _read_json(next(recipe.glob("*_Pooling/config.json"), recipe / "1_Pooling/config.json"))
    flags = [key.removeprefix("pooling_mode_") for key, on in settings.items() if "pooling_mode_" in key and on]
    modes = [POOLING_OF_FLAG.get(flag, flag) for flag in flags] or [settings.get("pooling_mode", "mean")]
    steps = [*modes, *(module for module in modules if module not in ("Transformer", "Pooling", "Normalize"))]
    if steps not in (["mean"], ["cls"], ["max"], ["lasttoken"]):
        raise InputError(
            f"{model} pools by {' and '.join(map(str, steps))}, which its ONNX file leaves out. "
            "Use an export that has a sentence_embedding output, or another model."
        )
    return steps[0]


def read_window(folder: Path, recipe: Path) -> int:
    """How many tokens the model was made to read at once."""
    limits = (
        _read_json(recipe / "sentence_bert_config.json").get("max_seq_length") or USUAL_WINDOW,
        _read_json(folder / "tokenizer_config.json").get("model_max_length"),
        _read_json(folder / "config.json").get("max_position_embeddings"),
    )
    return int(min(limit for limit in limits if limit))


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON ({error}). Fetch the model again.") from None


def _download(name: str, revision: str | None, patterns: list[str]) -> Path:
    hub = import_extra("huggingface_hub", "transformers")
    from huggingface_hub.utils import tqdm

    class QuietBar(tqdm):
        """Shows nothing for files that are already in the cache."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"delay": SECONDS_BEFORE_SHOWING, "leave": False})

    try:
        return Path(hub.snapshot_download(name, revision=revision, allow_patterns=patterns, tqdm_class=QuietBar))
    except (OSError, ValueError) as error:
        raise InputError(
            f"There is no folder {name}, and Hugging Face gave no such model ({str(error).strip().splitlines()[0]}) "
            "Check the name and your connection."
        ) from error
