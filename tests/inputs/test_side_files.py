"""Training logs, hierarchy tables and the config file."""

from pathlib import Path

import pytest
from reading import codes, read, refusal, write

import reportgen
from reportgen.config import read_config

pytestmark = pytest.mark.usefixtures("folder")
RESULTS = "y,pred / cat,cat / dog,cat / oak,oak"
TRAINER_STATE = {
    "best_metric": 0.5,
    "epoch": 2.0,
    "log_history": [
        {"epoch": 1.0, "step": 10, "loss": 0.9, "learning_rate": 1e-5},
        {"epoch": 1.0, "step": 10, "eval_loss": 0.8, "eval_accuracy": 0.6, "eval_runtime": 3},
        {"epoch": 2.0, "step": 20, "loss": 0.5, "learning_rate": 0},
        {"epoch": 2.0, "step": 20, "eval_loss": 0.7, "eval_accuracy": 0.75, "eval_runtime": 3},
        {"epoch": 2.0, "step": 20, "train_loss": 0.7, "total_flos": 9},
    ],
}
LOGS = {
    "keras.csv": "epoch,accuracy,loss,val_accuracy,val_loss / 1,.5,.9,.6,.8 / 2,.8,.5,.75,.7",
    "keras.json": {"loss": [0.9, 0.5], "val_loss": [0.8, 0.7], "val_accuracy": [0.6, 0.75]},
    "lightning.csv": "epoch,step,train_loss,val_acc,val_loss,test_loss / 1,4,1,,, / 1,9,.8,,, / 1,9,,.6,.8, / "
    "2,19,.5,,, / 2,19,,.75,.7, / 3,20,,,,.1",
    "timm.csv": "epoch,train_loss,eval_loss,eval_top1,eval_top5,lr / 1,.9,.8,60,90,.1 / 2,.5,.7,75,99,.1",
    "ultralytics.csv": "   epoch,  train/loss,  metrics/accuracy_top1,  metrics/accuracy_top5,  val/loss / "
    "  1,  .9,  .6,  .9,  .8 /   2,  .5,  .75,  1,  .7",
    "resumed.csv": "epoch,loss,val_loss,val_acc / 1,.9,.8,60% / 2,.6,.9,70% / 3,.4,1,70% / "
    "epoch,loss,val_loss,val_acc / 2,.5,.7,75%",
    "trainer_state.json": TRAINER_STATE,
    "validation batches.csv": "epoch,step,train_loss,val_acc,val_loss_epoch,val_loss_step / 1,9,.9,,, / ,0,,,,.7 / "
    ",1,,,,.9 / 1,9,,.6,.8, / 2,19,.5,,, / ,2,,,,.6 / ,3,,,,.8 / 2,19,,.75,.7,",
    "validated afterwards.csv": "epoch,step,train_loss,val_acc,val_loss / 1,9,.9,, / 1,9,,.6,.8 / 2,19,.5,, / "
    "2,19,,.75,.7 / 3,20,,.6,.8",
    "training set evaluated.csv": "epoch,eval_train_loss,eval_validation_loss,eval_validation_accuracy / "
    "1,.9,.8,.6 / 2,.5,.7,.75",
    "other measures.csv": "epoch,loss,val_loss,val_mean_squared_error,val_top_10_accuracy,val_categorical_accuracy / "
    "1,.9,.8,.3,.9,.6 / 2,.5,.7,.2,1,.75",
}


@pytest.mark.parametrize("name", LOGS)
def test_each_kind_of_log_gives_the_same_curves(name):
    history = read(write("m.csv", RESULTS), history={"m": write(name, LOGS[name])}).histories["m"]
    traces = history.training["loss"], history.validation["loss"], history.validation["accuracy"]
    assert [trace.values for trace in traces] == [
        pytest.approx([0.9, 0.5]),
        pytest.approx([0.8, 0.7]),
        pytest.approx([0.6, 0.75]),
    ]


def test_what_is_no_curve_of_loss_or_accuracy_is_not_drawn():
    records = [
        {"epoch": e, "eval_loss": 1 / e, "eval_mean_squared_error": 0.2, "eval_top_10_accuracy": 1} for e in (1, 2)
    ]
    records.append({"epoch": 2, "train_loss": 0.7, "train_runtime": 9})
    history = read(write("m.csv", RESULTS), history={"m": write("log.json", {"log_history": records})}).histories["m"]
    assert (list(history.training), list(history.validation)) == ([], ["loss"])


def test_a_log_must_belong_to_a_model_and_hold_a_curve():
    write("m.csv", RESULTS)
    assert "no model 'x'" in refusal("m.csv", history={"x": write("log.csv", LOGS["keras.csv"])})
    assert "no loss or accuracy" in refusal("m.csv", history={"m": write("log.csv", "epoch,lr / 1,.1")})


@pytest.mark.parametrize(
    "text",
    [
        "child,parent / cat,animal / dog,animal / oak,plant",
        "Parent;Child / animal;cat / animal;dog / plant;oak",
        "cat,animal / dog,animal / oak,plant / animal,life / plant,life",
        "fine_label,coarse_label / cat,animal / dog,animal / oak,plant / cat,animal",
    ],
)
def test_a_hierarchy_gives_each_class_its_ancestors_without_the_root(text):
    hierarchy = read(write("m.csv", RESULTS), hierarchy=write("h.csv", text)).hierarchy
    nodes, paths = hierarchy.nodes, hierarchy.paths
    assert [[nodes[at] for at in path] for path in paths] == [["animal", "cat"], ["animal", "dog"], ["plant", "oak"]]


def test_a_hierarchy_of_only_some_classes_keeps_its_top_node():
    hierarchy = read(write("m.csv", RESULTS), hierarchy=write("h.csv", "cat,pet / dog,pet")).hierarchy
    assert [hierarchy.nodes[at] for at in hierarchy.paths[0]] == ["pet", "cat"]


def test_a_hierarchy_may_lack_a_class_but_not_have_a_cycle():
    write("m.csv", RESULTS)
    assert "class-not-in-hierarchy" in codes(read("m.csv", hierarchy=write("h.csv", "cat,pet / dog,pet")))
    assert "cycle" in refusal("m.csv", hierarchy=write("h.csv", "cat,pet / pet,cat"))
    assert "none of the classes" in refusal("m.csv", hierarchy=write("h.csv", "a,b / c,b"))


def test_a_config_is_relative_to_itself_and_flags_win():
    write("job [1]/p1.csv", RESULTS)
    config = write("job [1]/c.toml", 'results = ["A=p*.csv", "p1.csv"] / test-set = "kept" / rank_by = "mcc"')
    card = reportgen.evaluate(config=config, rank_by="kappa").to_dict()
    assert [model["name"] for model in card["models"]] == ["A", "p1"]
    assert (card["test_set"]["name"], card["rank_by"]) == ("kept", "kappa")


def test_a_config_may_name_the_home_folder():
    config = read_config(Path(write("job/c.toml", 'truth = "~/y.csv" / classes = "~/c.txt"')))
    assert (config["truth"], config["classes"]) == (str(Path.home() / "y.csv"), str(Path.home() / "c.txt"))


@pytest.mark.parametrize(
    ("text", "says"),
    [('rank-bye = "mcc"', "Did you mean 'rank-by'"), ("results = [1]", "paths in quotes"), ("results = ", "not TOML")],
)
def test_a_faulty_config_is_refused(text, says):
    with pytest.raises(reportgen.InputError, match=says):
        reportgen.evaluate(config=write("c.toml", text))
