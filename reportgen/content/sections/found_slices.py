"""The results of the search for weak slices, with a sentence for each."""

from reportgen.content.blocks import Block, Section
from reportgen.content.context import Context
from reportgen.content.items import where
from reportgen.content.text_blocks import ItemSet, Link, Sentence, Text
from reportgen.core.items.found_slices import ACCURACY, SliceSearch
from reportgen.records import replace
from reportgen.wording import counted, listed, shortened

MOST_DESCRIBED = 3  # In the terminal and in Markdown.


def section(context: Context) -> Section | None:
    search = context.result.review.search
    if search is None:
        return None
    by_model: dict[str, list[Block]] = {}
    for index, found in enumerate(search.found):
        by_model.setdefault(found.model, []).append(_sentence(context, search, index))
    models = [context.model_results[name] for name in search.models if name in by_model]
    views = context.by_model(models, lambda m: by_model[m.name], "No slice was found for this model.", "Model")
    body = replace(views, on_paper=len(models)) if models else Text(_nothing(context, search))
    return Section("Found slices", [body, Text(_scope(context, search), "note")])


def in_brief(context: Context) -> list[str]:
    """Return sentences on the few strongest slices, each for one model."""
    if (search := context.result.review.search) is None:
        return []
    firsts = {where(found): index for index, found in reversed(list(enumerate(search.found)))}
    described = [_sentence(context, search, index).text for index in sorted(firsts.values())[:MOST_DESCRIBED]]
    more = len(search.found) - len(described)
    return [*described, *[f"The page and the JSON list {counted(more, 'more slice')}."] * (more > 0)] or [
        _nothing(context, search)
    ]


def _sentence(context: Context, search: SliceSearch, index: int) -> Sentence:
    found, name = search.found[index], context.names[search.found[index].model]
    here, elsewhere = found.here.value or 0, found.elsewhere.value or 0
    size = Link(counted(found.items, context.row_noun), ItemSet([["found", index], ["about", name.id]], found.items))
    if search.baseline is None:
        ours, others = (context.amount(ACCURACY, value, found.items) for value in (here, elsewhere))
        parts = f"The accuracy of {name} is {ours} where {where(found)} (", size, f"), and {others} elsewhere."
    else:
        loss, rest = (f"{context.number(ACCURACY, abs(value), found.items)} points" for value in (here, elsewhere))
        baseline = context.names[search.baseline]
        other = "unchanged" if not elsewhere else f"{rest} {'higher' if elsewhere > 0 else 'lower'}"
        parts = (
            f"The accuracy of {name} is {loss} lower than that of {baseline} where {where(found)} (",
            size,
            f"), and {other} elsewhere.",
        )
    return Sentence(parts, "finding")


def _nothing(context: Context, search: SliceSearch) -> str:
    if not search.models:
        return "Slices were not searched for, because raw scores give no predicted class without a threshold."
    if not search.columns:
        return "Slices were not searched for, because the files have no suitable unused column."
    models = listed((str(context.names[name]) for name in search.models), 3, "or")
    how = (
        f"loses significantly more to {context.names[search.baseline]}"
        if search.baseline
        else "is significantly less accurate"
    )
    columns = listed((shortened(name, 40) for name in search.columns), 4, "or")
    return f"The search finds no slice of {columns} on which {models} {how} than elsewhere."


def _scope(context: Context, search: SliceSearch) -> str:
    kinds = search.columns, search.outputs, search.unfit
    columns, outputs, unfit = (listed((shortened(name, 40) for name in names), 6) for names in kinds)
    whose = f" for the {len(search.models)} leading models" * (
        len(search.models) + bool(search.baseline) < len(context.names)
    )
    sentences = [
        f"Columns searched{whose}: {columns}{', alone and in pairs' * (len(search.columns) > 1)}." * bool(columns),
        f"Not searched, because they seem to be model output or true labels: {outputs}." * bool(outputs),
        f"Not searched, because they have too many values or identify items: {unfit}." * bool(unfit),
        "Candidate slices are found on a random part of the items and tested on the rest. The figures use both parts, "
        "so they slightly overstate the weakness." * bool(search.found),
    ]
    return " ".join(filter(None, sentences))
