"""termvec demo"""

import shlex
from importlib.resources import files

import typer

import termvec as tv
from termvec.cli.app import main
from termvec.cli.naming import unused_path
from termvec.cli.printing import show

STEPS = (
    "vectorize {0}/reviews.csv --text review --ngrams 1-3 --min-df 2 -o {0}/vectors.npz",
    "train {0}/reviews.csv --text review --label stars -o {0}/stars.tv --report {0}/report.html",
)
NEW_REVIEW = "The waiter was rude and the soup was cold."


def demo() -> None:
    """Vectorize a bundled sample, train on it, explain a prediction and write a report, in ./termvec-demo/.

    If that folder exists, it is left alone and the demo takes the next free name, such as termvec-demo-2.
    """
    from termvec.tasks.prediction import predict_batch

    folder = unused_path("termvec-demo")
    folder.mkdir()
    (folder / "reviews.csv").write_bytes(files("termvec.cli").joinpath("reviews.csv").read_bytes())
    show("The sample is about 400 model-written restaurant reviews. Its scores say nothing about real data.")
    for step in STEPS:
        command = step.format(folder)
        show(f"\n$ termvec {command}")
        if status := main(shlex.split(command)):
            raise typer.Exit(status)

    (answer,) = predict_batch(tv.load(folder / "stars.tv"), [NEW_REVIEW], explain=True).to_pylist()
    show(f"\nA new review: {NEW_REVIEW}")
    show(f"Predicted stars: {answer['prediction']}, with probability {answer['confidence']:.0%}")
    show(f"Because of: {answer['explanation']}")
    show(f"\nOpen {folder / 'report.html'} in a browser, then try `termvec train` on a file of your own.")
