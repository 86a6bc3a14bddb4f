import json

import pytest
from cases import codes, model, right_on, scored

from reportgen import InputError

TRAIN, VAL = [1.0, 0.6, 0.4, 0.2], [1.1, 0.5, 0.6, 0.8]


def judged(folder, text, name="log.csv"):
    (folder / name).write_text(text)
    card = scored({"m": right_on(8, 10)}, history={"m": name})
    return model(card)["history"]["best_epoch"], "overfitting" in codes(card)


def log(header, row, train=TRAIN, val=VAL, first=0):
    rows = (row.format(e=e, t=t, v=v, step=100 * e) for e, (t, v) in enumerate(zip(train, val, strict=True), first))
    return "\n".join([header, *rows, ""])


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("epoch,accuracy,loss,val_accuracy,val_loss", "{e},0.5,{t},0.5,{v}"),
        ("epoch,step,train_loss,val_loss", "{e},{step},{t},\n{e},{step},,{v}"),
        ("epoch,train_loss,eval_loss,eval_top1,eval_top5,lr", "{e},{t},{v},50.0,90.0,0.1"),
        ("  epoch,  train/loss,  metrics/accuracy_top1,  val/loss", "  {e},  {t},  0.5,  {v}"),
        ("epoch,test_loss,loss,val_loss", "{e},{t},{t},{v}"),
    ],
    ids=["keras", "lightning", "timm", "ultralytics", "with a test column"],
)
@pytest.mark.parametrize("first", [0, 1])
def test_the_best_epoch_is_numbered_as_the_log_does(header, row, first, folder):
    assert judged(folder, log(header, row, first=first)) == (first + 1, True)


def test_a_trainer_state_is_read(folder):
    records = [{"epoch": float(e), "step": 10 * e, "loss": loss} for e, loss in enumerate(TRAIN, 1)]
    records += [{"epoch": float(e), "step": 10 * e, "eval_loss": loss} for e, loss in enumerate(VAL, 1)]
    records = [*sorted(records, key=lambda record: record["step"]), {"epoch": 4.0, "step": 40, "train_loss": 0.9}]
    assert judged(folder, json.dumps({"epoch": 4.0, "log_history": records}), "trainer_state.json") == (2, True)


@pytest.mark.parametrize(
    ("train", "last", "warned"), [(TRAIN, 0.525, True), (TRAIN, 0.524, False), ([1.0, 0.6, 0.7, 0.9], 0.8, False)]
)
def test_overfitting_takes_a_rise_of_five_percent_while_training_falls(train, last, warned, folder):
    assert judged(folder, log("epoch,loss,val_loss", "{e},{t},{v}", train, [1.1, 0.5, 0.51, last])) == (1, warned)


@pytest.mark.parametrize("scale", [1, 100])
def test_error_stands_in_where_no_loss_was_logged(scale, folder):
    train, val = ([scale * each for each in side] for side in ([0.5, 0.9, 0.95, 0.99], [0.5, 0.8, 0.9, 0.88]))
    assert judged(folder, log("epoch,acc,val_acc", "{e},{t},{v}", train, val)) == (2, True)


def test_a_resumed_run_replaces_the_epochs_that_it_repeats(folder):
    header, row = "epoch,loss,val_loss", "{e},{t},{v}"
    text = log(header, row, val=[1.1, 0.5, 0.1, 0.8]) + log(header, row, [0.4, 0.3, 0.2], [0.45, 0.4, 0.3], first=2)
    assert judged(folder, text) == (4, False)


def test_a_log_without_validation_is_not_judged(folder):
    assert judged(folder, log("epoch,loss", "{e},{t}")) == (None, False)


def test_a_log_for_an_unknown_model_is_refused(folder):
    (folder / "log.csv").write_text(log("epoch,loss", "{e},{t}"))
    with pytest.raises(InputError, match="other"):
        scored({"m": right_on(8, 10)}, history={"other": "log.csv"})
