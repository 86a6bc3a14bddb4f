"""The roles that a column can have, and the column names that indicate each role."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from reportgen.inputs.values.names import key, words
from reportgen.records import Record


class Role(Record):
    """The column names of one role, in the normalized form that `key` returns."""

    usual: str = ""  # Names that give a column this role.
    rarer: str = ""  # Names that do so only where no usual name is present.
    keywords: str = "(?!)"  # A pattern of the words that are evidence for the role within a longer name.
    has_plurals: bool = False
    in_truth_file: bool = False

    @cached_property
    def spellings(self) -> list[set[str]]:
        """Return the usual names and the rarer names, with their plurals."""
        endings = ("", "s", "es") if self.has_plurals else ("",)
        sets = ({name + ending for name in names.split() for ending in endings} for names in (self.usual, self.rarer))
        return [names - {"yes", "ys"} for names in sets]


ROLES = {
    "id": Role(
        "id index idx image file filename path",
        "filepath imagepath uid uuid row rowindex",
        has_plurals=True,
        in_truth_file=True,
    ),
    "truth": Role(
        "label y ytrue truelabel truth target actual gold groundtruth obs answer class",
        "true trueclass actuallabel actualclass goldlabel gt gtlabel ytest labelid observed reference expected",
        keywords=r"y?true\w*|\w*truth|y?actual\w*|gold(en|label)?|gt|y?real|obs(erved)?|expected|ref(erence)?|correct"
        r"|r[ée]el(le)?|vraie?|verdad\w*|wahre?r?|tatsächlich\w*|факт\w*|истин\w*|\w*(真实|实际|正解|실제|정답)\w*",
        has_plurals=True,
        in_truth_file=True,
    ),
    "predicted": Role(
        "prediction pred ypred predlabel predicted predict predclass predictionlabel",
        "predictedlabel predictedclass predictionclass yhat ypredicted predlabelid",
        keywords=r"y?pr[eé]d\w*|\w*predict\w*|\w+preds?|y?hat|guess|forecast|output|estimated?|inferred|scored|classified"
        r"|previs(to|ta|ão|ione)|vorher\w+|prognos[et]\w*|прогноз\w*|предсказ\w*|\w*(预测|予測|예측)\w*",
        has_plurals=True,
    ),
    "score": Role(
        keywords=r"\w*(prob(a|as|s|abili\w+)?|scores?|logits?|conf|confidence)|p|risk|likelihood"
        r"|wahrscheinlichkeit|вероятность|\w*(概率|確率|확률)"
    ),
    "confidence": Role("confidence predictionscore", "conf", has_plurals=True),
    "ranked": Role(),
    "correct": Role("correct iscorrect acc exactmatch"),
    "count": Role("count counts freq frequency n", keywords="counts?|cnt|support|freq|frequency|n|num|size|total"),
    "split": Role("split", in_truth_file=True),
    "model": Role(
        "model",
        "modelname",
        keywords="model(l|o|e)?|modèle|classifier|clf|method|algo(rithm)?|learner|estimator|arch(itecture)?|system"
        "|config(uration)?|checkpoint|llm",
    ),
    "run": Role(keywords="seed|random|run|rep|repeat|repetition|replicate"),
    "fold": Role(
        "fold kfold cvfold foldid foldidx",
        "foldindex foldno foldnum foldnumber outerfold valfold validfold testfold",
        in_truth_file=True,
    ),
    "repeat": Role("repeat rep", "repetition repeatid repeatidx"),
    "dataset": Role(in_truth_file=True),
    "group": Role(in_truth_file=True),
    "weight": Role("sampleweight samplingweight caseweight samplewt casewt", has_plurals=True, in_truth_file=True),
}
ROLE_OF_KEY = {name: role for role, about in ROLES.items() for names in about.spellings for name in names}
SCORE_WORDS = re.compile("prob|pred|score|logit|conf")
SINGLE_SCORE = re.compile(
    "(y|pred|ypred|predict|predicted|prediction|class|log|decision)?(scores?|prob(a|as|s|ability|abilities)?|logits?)"
)
TOP_K_NAME = re.compile(r"(?:pred|prediction|top|guess)(\d+)(label|class|score|prob|probability|conf|confidence)?")
PERSON = re.compile(
    "(patient|subject|subj|speaker|participant|person|user|customer|author|writer|student|donor|animal)"
    "(id|no|nbr|num|number|code|name)?|mrn|pid"
)
SOURCE = re.compile("(source|group|case|study|slide|scan|lesion|video|recording|session|document|conversation)id")
MODEL_WORD = re.compile(
    r"model|machine|ai|auto|baseline|dummy|ensemble|stack(ed|ing)?|voting|classifier|clf|svm|svc|rf|\w*forest|\w*boost"
    r"|xgb|lgbm?|lightgbm|gbm|glm|knn|lr|logreg|logistic|ridge|lasso|tree|dt|\w*bayes|nb|lda|\w*bert\w*|\w*gpt|llm|llama"
    r"|cnn|lstm|mlp|nn|\w+net|vit|vader|textblob|fasttext|random|majority"
)
FILLER_WORDS = {"y", "is", "label", "labels", "class", "value", "flag", "the", "of", "test", "model", "binary"}


def named_for(role: str, columns: Iterable[str]) -> list[str]:
    """Return the columns that have one of a role's usual names, or else a rarer one."""
    names = list(columns)
    return next(filter(None, ([name for name in names if key(name) in known] for known in ROLES[role].spellings)), [])


@lru_cache(1 << 12)
def has_keyword(role: str, name: str) -> bool:
    """Return whether a word of a name suggests a role, as `actual` suggests the truth in `Actual_Churn`."""
    return any(re.fullmatch(ROLES[role].keywords, word) for word in words(name))


def names_an_output(name: str) -> bool:
    """Return whether a word of a name suggests a prediction or a score."""
    return has_keyword("predicted", name) or has_keyword("score", name)


def names_the_truth(name: str) -> bool:
    """Return whether a name states that its column is the truth. `label` and `is_correct` do not."""
    return has_keyword("truth", name) and not has_keyword("predicted", name) and ROLE_OF_KEY.get(key(name)) != "correct"


def is_id_like(name: str) -> bool:
    """Return whether a name ends in id: `question_id` or `PassengerId`, but not `label_id`."""
    return bool(re.search(r"[\W_](?i:id)$|[a-z]I[dD]$", name)) and ROLE_OF_KEY.get(key(name)[:-2], "id") == "id"


def leaf(name: str) -> str:
    """Return the name of a field without the prefix of the record's metadata, as in `meta.patient_id`."""
    return re.sub(r"^(meta(data)?|doc|info|extras?)\.", "", name)


def names_a_group(name: str) -> bool:
    """Return whether a name is that of a person or another source of several items."""
    return bool(PERSON.fullmatch(key(leaf(name))) or SOURCE.fullmatch(key(leaf(name))))


def names_a_model(name: str) -> bool:
    """Return whether a name mentions a kind of model, as `svm_rbf` does."""
    return any(map(MODEL_WORD.fullmatch, (*words(name), key(name))))


def is_a_models_name(name: str) -> bool:
    """Return whether a name consists only of a model's name. `svm_pred` does, and `auto_pay` does not."""
    about = [word for word in subject(name) if not word.isdigit()]
    return bool(about) and (all(map(MODEL_WORD.fullmatch, about)) or bool(MODEL_WORD.fullmatch("".join(about))))


def is_usual_name(name: str) -> bool:
    """Return whether a cell names a role, which marks its row as the header. Names that are also labels do not."""
    found = key(name)
    is_listed = ROLE_OF_KEY.get(found) not in (None, "count", "fold", "repeat") and found != "true"
    return is_listed or is_id_like(name) or bool(SINGLE_SCORE.fullmatch(found) or TOP_K_NAME.fullmatch(found))


def is_result_name(name: str) -> bool:
    """Return whether a name is a usual one for the truth, the prediction or the scores. `classes` lists names."""
    found = key(name)
    is_labels = ROLE_OF_KEY.get(found) in ("truth", "predicted") and found != "classes"
    return is_labels or bool(SINGLE_SCORE.fullmatch(found))


def subject(name: str) -> tuple[str, ...]:
    """Return a name's words without those that suggest a role. The subject of `churn_prob` is `churn`."""
    roles = ("truth", "predicted", "score")
    return tuple(w for w in words(name) if w not in FILLER_WORDS and not any(has_keyword(role, w) for role in roles))


def partners(names: Sequence[str], others: Sequence[str]) -> dict[str, str]:
    """Pair each name with the one other name that is about the same model, as `pred_svm` and `svm_prob` are."""

    def distinctive_words(group: Sequence[str]) -> dict[str, frozenset[str]]:
        subjects = {name: frozenset(subject(name)) for name in group}
        shared = frozenset.intersection(*subjects.values()) if len(group) > 1 else frozenset()
        return {name: found - shared for name, found in subjects.items()}

    name_words, other_words = distinctive_words(names), distinctive_words(others)
    counts = Counter([*name_words.values(), *other_words.values()])
    return {
        a: b for a, found in name_words.items() for b in other_words if other_words[b] == found and counts[found] == 2
    }
