"""termvec compare"""

import dataclasses
import shlex
from typing import Annotated, Any

import termvec as tv
from termvec.cli.groups import OptionGroup
from termvec.cli.labelled import Ordered, Split
from termvec.cli.naming import unused_path
from termvec.cli.options import Analysis, Files, Input, Label, ReportFile, Vectors, load_vectorizer, option
from termvec.cli.printing import print_table, say, show
from termvec.cli.train import Dense
from termvec.tables.paths import check_outputs


def compare(
    files: Files,
    source: Input,
    split: Split,
    analysis: Analysis,
    label: Label = None,
    model: Annotated[
        list[str] | None, option("--model", "MODEL", "Also try this saved or pretrained model. May be repeated.")
    ] = None,
    ordered: Ordered = None,
    report: ReportFile = None,
) -> None:
    """Find out whether n-grams, characters, stems or embeddings help on your data.

    Trains a classifier on each representation, scores all on the same held-out rows, says which differences are noise,
    and prints the command that trains the winner.
    """
    check_outputs(report, inputs=[*files, split.test, analysis.stop_words_file, *(model or ())])
    own = {f"model {name}": name for name in model or ()}
    models = {title: load_vectorizer(name) for title, name in own.items()}
    texts, labels, test = split.read(files, source, label)
    result = tv.compare(
        texts,
        labels,
        models,
        test,
        analyzer=analysis.analyzer(),
        phrases=tv.Phrases() if analysis.phrases else None,
        ordered="auto" if ordered is None else ordered,
        random_state=split.seed,
    )

    words = ["termvec", "train", *files, *_spell(source), *(["--label", label] if label else []), *_spell(split)]
    words += ["--model", own[result.best]] if result.best in own else winner_options(result.best, analysis)
    if ordered is not None or (result.best != "default" and result.best_model.class_values_ is not None):
        words.append("--ordered" if result.best_model.ordered_ else "--no-ordered")
    result.command = shlex.join([*words, "-o", str(unused_path("best.tv"))])
    if report:
        tv.Report(result).write(report)
        say(f"Wrote the report to {report}.")
    _print_comparison(result)


def winner_options(name: str, analysis: Analysis) -> list[str]:
    """The options that make train use the built-in representation `name`."""
    from termvec.tasks.representations import CANDIDATES, STEM_LANGUAGE

    settings = dict(CANDIDATES[name])
    if settings.pop("stem", False):
        analysis = dataclasses.replace(analysis, stem=True, language=analysis.language or STEM_LANGUAGE)
    dense = Dense(settings.pop("reduce", None), settings.pop("embed", None))
    if "ngram_range" in settings:
        settings["ngram_range"] = "{}-{}".format(*settings["ngram_range"])
    return [*_spell(analysis), *_spell(Vectors(**settings)), *_spell(dense)]


def _spell(group: OptionGroup) -> list[str]:
    """The words of a command line that would set the group's options as they are."""
    words = []
    for flag, value in zip(group.given_flags(), group.given().values(), strict=True):
        if isinstance(value, bool):
            words.append(flag.split("/")[0 if value else 1])
        else:
            for item in value if isinstance(value, list) else [value]:
                words += [flag, str(item)]
    return words


def _print_comparison(result: Any) -> None:
    table, spell = result.table, f"{{:{result.metric.style}}}".format
    shown = table[["representation"]].assign(
        score=table["score"].map(spell),
        interval=table["low"].map(spell) + "-" + table["high"].map(spell),
        verdict=table["verdict"],
        columns=table["columns"],
        time=table["seconds"].map("{:.2f}s".format),
        MB=table["megabytes"].map("{:.2f}".format),
    )
    print_table(shown, f"{result.basis}\nThe score is the {result.metric.caption}, with a 95% interval.\n")
    for name, reason in result.skipped.items():
        say(f"Left out {name}: {reason}")
    show(f"\n{result.conclusion}\n\nTo train it:\n  {result.command}")
