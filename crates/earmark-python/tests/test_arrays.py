"""The package gives what the command line gives."""

import json
import pickle
import re
from pathlib import Path

import earmark
import numpy as np
import pytest


def assert_same(data, archive):
    with np.load(archive) as expected:
        assert set(expected) == set(pickle.loads(pickle.dumps(data)).__dict__)
        for name in expected:
            np.testing.assert_array_equal(getattr(data, name), expected[name], name)


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"grid": 40, "responses": True}, "--grid 40 --responses"),
        ({"paper": True, "subjects": 6, "linear": True}, "--paper --subjects 6 --linear"),
        (
            {"side": "right", "seed": 3, "directions": [(0, 0), (180, 0)]},
            "--side right --seed 3 --directions 0,180",
        ),
    ],
)
def test_load_gives_the_export(folders, command, tmp_path, options, flags):
    command("features", *folders, *flags.split(), "--out", tmp_path / "f.npz")
    assert_same(earmark.load(folders, **options), tmp_path / "f.npz")


def test_an_equaliser_is_the_command_lines(folders, data, equaliser, command, tmp_path):
    equaliser.save(tmp_path / "model")
    command("features", *folders, "--equaliser", tmp_path / "model", "--out", tmp_path / "f.npz")
    for copy in earmark.Equaliser.load(tmp_path / "model"), pickle.loads(pickle.dumps(equaliser)):
        with pytest.warns(earmark.LeakWarning):
            assert_same(copy.transform(data), tmp_path / "f.npz")


def test_the_audit_is_the_command_lines(folders, command, tmp_path):
    command("audit", *folders, "--out", tmp_path / "command")
    result = earmark.audit(earmark.load(folders))
    assert result.write(tmp_path / "python").is_file()
    ours, theirs = (
        json.loads((tmp_path / name / "results.json").read_text()) for name in ("python", "command")
    )
    del theirs["command"]
    assert ours == theirs
    assert result.distinguishable is True and result.p_value == theirs["significance"]["p_value"]


def test_there_and_back(data, equaliser):
    test = data.select(data.fold == 0)
    clean = equaliser.transform(test)
    assert np.abs(clean.magnitude_db - test.magnitude_db).mean() > 0.5
    again = equaliser.inverse_transform(clean)
    np.testing.assert_allclose(again.magnitude_db, test.magnitude_db, atol=1e-3)


def test_bare_levels_in_any_type_and_order_go_there_and_back(data, equaliser):
    test = data.select(data.fold == 0)
    labels = test.setup, test.side
    clean = equaliser.transform_levels(test.magnitude_db, *labels)
    back = equaliser.inverse_transform_levels(np.asfortranarray(clean, np.float64), *labels)
    assert np.std(back - test.magnitude_db) < np.std(clean - test.magnitude_db)
    np.testing.assert_array_equal(back, equaliser.inverse_transform_levels(clean, *labels))


def test_bare_levels_with_their_mask_give_what_transform_gives(data, equaliser):
    test = data.select(data.fold == 0)
    clean = equaliser.transform_levels(test.magnitude_db, test.setup, test.side, covered=test.covered)
    np.testing.assert_allclose(clean, equaliser.transform(test).magnitude_db, atol=1e-3)


def test_data_that_are_not_the_equalisers_own_are_refused(folders, data, equaliser):
    test = data.select(data.fold == 0)
    clean = equaliser.transform(test)
    with pytest.raises(earmark.Error, match="not another"):
        earmark.Equaliser.fit(data.select(data.fold != 1)).inverse_transform(clean)
    with pytest.raises(earmark.UsageError, match="already"):
        equaliser.transform(equaliser.inverse_transform(clean, into=folders[0].name))
    with pytest.raises(earmark.Error, match="band_hz"):
        equaliser.transform_levels(test.magnitude_db[..., 1:], test.setup)


def test_rows_are_audited_in_any_order(data, tmp_path):
    order = np.random.default_rng(0).permutation(len(data))
    result = earmark.audit(data.magnitude_db, data.setup, data.person)
    shuffled = earmark.audit(data.magnitude_db[order], data.setup[order], data.person[order])
    assert result.distinguishable and result.accuracy == shuffled.accuracy > 0.8
    assert result.confusion.sum() == len(data) and result.labs[0] in result.write(tmp_path).read_text()
    noise = np.random.default_rng(0).normal(size=(len(data), 8))
    assert earmark.audit(noise, data.setup, data.person).distinguishable is False


def test_heads_from_arrays_and_written_files_load_alike(folders, data, tmp_path):
    path = sorted(folders[0].glob("*.sofa"))[0]
    head = earmark.read_sofa(path)
    (tmp_path / "lab").mkdir()
    earmark.write_sofa(tmp_path / "lab" / "one.sofa", head)
    from_arrays, from_file = (
        earmark.load(labs, grid=40) for labs in ({"lab": {"one": head}}, tmp_path / "lab")
    )
    np.testing.assert_allclose(from_arrays.magnitude_db, from_file.magnitude_db, atol=0.01)


def test_some_labs_can_be_audited_alone(folders):
    data = earmark.load(folders, subjects=6)
    result = earmark.audit(data.select(data.setup != folders[0].name))
    assert result.labs == [lab.name for lab in folders[1:]] and result.chance == 0.5


def test_a_lab_can_be_added(folders):
    two = earmark.Equaliser.fit(earmark.load(folders[:2], grid=40))
    three = two.with_labs(earmark.load(folders[2], grid=two, subjects=2))
    assert three.labs == [lab.name for lab in folders] and three.uncertainty_db[folders[2].name] > 0


def test_the_docs_train_a_model_that_beats_the_mean(folders, monkeypatch):
    page = (Path(__file__).parents[3] / "docs" / "python.md").read_text()
    monkeypatch.chdir(folders[0].parents[1])
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert names["distance_db"](names["predicted_db"]) < names["distance_db"](names["lab_mean_db"])
