"""Errors, signals, forks and downloads."""

import functools
import hashlib
import http.server
import os
import signal
import threading
import time

import earmark
import numpy as np
import pytest
import torch


def test_errors_have_a_kind_and_name_the_cause(data, equaliser, tmp_path):
    levels, lab = data.magnitude_db[:2], data.setup[0]
    for kind, cause, call in [
        (earmark.InputError, "nowhere", lambda: earmark.load(tmp_path / "nowhere")),
        (earmark.InputError, "stranger", lambda: equaliser.transform_levels(levels, "stranger")),
        (earmark.InputError, "NaN", lambda: equaliser.transform_levels(levels * np.nan, lab)),
        (earmark.InputError, "40 directions", lambda: equaliser.transform_levels(levels[:, :9], lab)),
        (earmark.InputError, "NaN", lambda: earmark.audit([[np.nan]] * 4, [0, 0, 1, 1], range(4))),
        (earmark.InputError, "person", lambda: earmark.audit(levels, ["a", "b"], [1])),
        (
            earmark.InputError,
            "responses",
            lambda: earmark.write_sofa(tmp_path / "x", earmark.Head([1.0], 0, 0, 48e3)),
        ),
        (earmark.InputError, "not been equalised", lambda: equaliser.inverse_transform(data)),
        (earmark.UsageError, "both ears", lambda: data.select(np.arange(len(data)) < 3)),
        (earmark.UsageError, "no dataset", lambda: earmark.download("unheard-of", cache=tmp_path)),
        (earmark.OutputError, "", lambda: equaliser.save(tmp_path)),
    ]:
        with pytest.raises(kind, match=cause or None) as caught:
            call()
        assert " --" not in str(caught.value)


def test_the_command_has_its_exit_codes(command, tmp_path):
    assert command("--version").stdout.startswith("earmark ")
    assert command("info", tmp_path / "nothing.sofa").returncode == 3


def test_ctrl_c_stops_an_audit_before_it_ends(data):
    interrupt = threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT))
    finished = []
    with pytest.raises(KeyboardInterrupt):
        interrupt.start()
        finished.append(earmark.audit(data))
        time.sleep(5)
    assert not finished


def test_a_loaders_forked_workers_can_equalise(data, equaliser):
    def carried(rows):
        return equaliser.transform_levels(data.magnitude_db[rows], data.setup[rows], data.side[rows])

    loader = torch.utils.data.DataLoader(
        range(8), 4, collate_fn=carried, num_workers=2, multiprocessing_context="fork", timeout=60
    )
    np.testing.assert_array_equal(np.concatenate(list(loader)), carried(list(range(8))))


def test_a_dataset_is_fetched_from_a_mirror(folders, tmp_path):
    served = tmp_path / "served" / "ours"
    served.mkdir(parents=True)
    (served / "p1.sofa").write_bytes(sorted(folders[0].glob("*.sofa"))[0].read_bytes())
    digest = hashlib.sha256((served / "p1.sofa").read_bytes()).hexdigest()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        mirror = f"http://127.0.0.1:{server.server_port}"
        registry = tmp_path / "ours.toml"
        registry.write_text(
            '[[dataset]]\nid = "ours"\nname = "Ours"\nsubjects = "1"\n'
            f'variants = [{{ files = "p{{id}}.sofa" }}]\naddresses = ["{mirror}/ours/{{file}}"]\n'
            f'digests = "{digest} p1.sofa"\n'
        )
        folder = earmark.download("ours", cache=tmp_path / "cache", mirror=mirror, registry=registry)
        server.shutdown()
    assert (folder / "p1.sofa").read_bytes() == (served / "p1.sofa").read_bytes()
