"""Groups a table that has a row per token by the column that identifies each token's sentence."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.inputs.ambiguity import AmbiguousInputError, with_option
from reportgen.inputs.options import ReadOptions
from reportgen.inputs.roles import ROLE_OF_KEY, names_a_group
from reportgen.inputs.spans.tags import token_column
from reportgen.inputs.table import InputTable
from reportgen.inputs.values.names import key
from reportgen.records import replace

SENTENCE = re.compile("(sentence|sent|seq|sequence|utterance)(id|idx|index|no|nr|num|number)?")
DOCUMENT = re.compile("(doc|document|article)(id|idx|index|no|nr|num|number)?")
BLOCKS = ("split", "model", "fold", "repeat", "run", "dataset")


def grouped_by_sentence(table: InputTable, tagged: Sequence[str], options: ReadOptions) -> InputTable:
    """Return a row per sentence, with lists of tags and tokens, and the columns that are constant in a sentence."""
    flat = [name for name in table.columns if table.is_flat(name)]
    sentence = _sentence_column(table, flat, options)
    flagged = [name for role in BLOCKS for name in options.named(role)]
    blocks = [n for n in flat if n in flagged or ROLE_OF_KEY.get(key(n)) in BLOCKS or key(n) in ("seed", "run")]
    sources = [n for n in flat if DOCUMENT.fullmatch(key(n)) or names_a_group(n) or n in options.named("group")]
    keys = list(dict.fromkeys([sentence, *blocks, *sources]))
    paths = dict(table.from_path)
    frame = pl.DataFrame({name: table.series(name) for name in flat} | paths)
    frame = frame.with_columns(frame[sentence].forward_fill())  # Some data sets name a sentence on its first row only.
    number = frame.select(pl.struct(*keys, *paths).rle_id().alias("\0")).to_series()
    starts = np.flatnonzero(np.diff(number.to_numpy().astype(np.int64), prepend=-1))
    firsts = frame[starts]
    if not (is_new := firsts.select(pl.struct(*keys, *paths).is_first_distinct()).to_series()).all():
        row = int(starts[is_new.arg_min()])
        raise InputError(
            f"{table.place(row)}: sentence {frame[sentence][row]!r} continues after the rows of another sentence. Sort "
            f"the rows by sentence and token position, and give each sentence its own value in column {sentence!r}."
        )
    listed = [*tagged, *filter(None, [token_column([name for name in flat if name not in tagged])])]
    lists = frame.select(*listed, number).group_by(number.name, maintain_order=True).agg(pl.all())
    constant = [name for name in flat if firsts[name].gather(number).equals(frame[name])]
    columns = {name: (lists if name in listed else firsts)[name] for name in flat if name in (*listed, *constant)}
    is_id = not firsts.select(*dict.fromkeys([sentence, *blocks, *paths])).is_duplicated().any()
    layout = replace(table.layout, roles={"id": [sentence] * is_id}, ignored=[sentence] * (not is_id))
    return InputTable(
        table.source,
        columns,
        len(starts),
        table.unnamed.intersection(columns),
        from_path={name: firsts[name] for name in paths},
        class_names=table.class_names,
        layout=replace(layout, has_token_lines=True),
        findings=table.findings,
        skipped=table.skipped,
        origin=(table, starts),
    )


def _sentence_column(table: InputTable, flat: Sequence[str], options: ReadOptions) -> str:
    named = sorted((name for name in flat if SENTENCE.fullmatch(key(name))), key=lambda name: key(name) == "sentence")
    if found := [*(name for name in options.named("id") if name in flat), *named]:
        return found[0]
    raise AmbiguousInputError(
        f"{table.source} has a tag on each row, but no column says which sentence a token is in. To score entities, "
        "name that column with --column id=NAME. To score each token as an item, use --task multiclass.",
        with_option("task", "multiclass"),
        source=table.source,
    )
