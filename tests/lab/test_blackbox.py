import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from dronesim.lab.blackbox.binary import decode
from dronesim.lab.blackbox.files import read_log
from dronesim.lab.blackbox.settings import read_settings
from dronesim.lab.blackbox.table import write_csv
from dronesim.storage.errors import InputError
from tools.flown_logs import encode, header_text, varint, zigzag

FILES = ("bf4.2.8_4s_a.bbl", "bf4.2.8_4s_b_44logs.bbl", "bf4.5.1_6s_erpm_flips.bfl")
END = b"E\xffEnd of log\0"


def made(frames, names, encodings, predictors=None, **more):
    """A log whose key frames hold the iteration, the time and these fields."""
    count = len(names)
    header = {
        "I interval": 32,
        "Field I name": ["loopIteration", "time", *names],
        "Field I signed": [0, 0] + [1] * count,
        "Field I predictor": [0, 0, *(predictors or [0] * count)],
        "Field I encoding": [1, 1, *encodings],
    }
    return header_text(header | {key.replace("__", " "): value for key, value in more.items()}) + frames + END


def key(iteration, time, rest=b""):
    return b"I" + varint(iteration) + varint(time) + rest


def ramp(frames=2000):
    n = np.arange(frames)
    columns = {"loopIteration": n, "time": 9_000_000 + 2000 * n, "gyroADC[0]": n % 97 - 40, "vbatLatest": 1600 - n // 9}
    return columns, encode(columns, {})


@pytest.fixture(scope="module")
def flips(shared_data):
    return (shared_data / "blackbox" / FILES[2]).read_bytes()[:60_000]


@pytest.mark.parametrize("name", FILES)
def test_real_files_agree_with_betaflights_own_decoder(shared_data, name):
    theirs = json.loads((shared_data / "blackbox" / "decoded.json").read_text())[name]
    log = read_log(shared_data / "blackbox" / name)
    assert (len(log.in_file), log.summary.number) == (theirs["logs"], theirs["longest_log"])
    assert log.summary.frames == approx(theirs["frames"], rel=1e-3)
    assert log.time_us[[0, -1]].tolist() == [theirs["first_time_us"], theirs["last_time_us"]]
    assert not log.summary.damaged_bytes
    for field, deviation in theirs["std"].items():
        assert log.columns[field].mean() == approx(theirs["mean"][field], abs=1e-3 * deviation)
        assert log.columns[field].std() == approx(deviation, rel=1e-3)


@pytest.mark.parametrize(
    ("encoding", "packed", "values"),
    [
        (0, "ffffffff0f", [-(2**31)]),
        (3, "05", [-5]),
        (3, "ff7f", [1]),
        (6, "03", [-2]),
        (6, "050301", [-2, 0, -1]),
        (7, "1b", [1, -2, -1]),
        (7, "487f", [-8, 7, -1]),
        (7, "a01fff", [-32, 31, -1]),
        (7, "e4 80 0001 ffff7f", [-128, 256, 2**23 - 1]),
        (7, "c3 00000080 01 02", [-(2**31), 1, 2]),
        (8, "00", [0, 0, 0, 0]),
        (8, "79 f8 01 23 47", [-1, -128, 0x1234, 7]),
        (8, "01 90", [-7, 0, 0, 0]),
        (9, "", [0]),
        (10, "60f7", [-16, 15, 7]),
        (10, "a01fc0", [-128, 63, -64]),
    ],
)
def test_each_packing_reads_as_the_format_lays_its_bits_out(encoding, packed, values):
    names = [f"v[{n}]" for n in range(len(values))]
    log = decode("made", made(key(0, 100, bytes.fromhex(packed)), names, [encoding] * len(values)))
    assert log.group("v", len(values)).tolist() == [values]


@pytest.mark.parametrize(("interval", "iterations"), [("1/8", [0, 8, 16]), ("8", [0, 8, 16]), ("2/3", [0, 2, 3])])
def test_each_predictor_adds_what_the_format_says(interval, iterations):
    names = ["motor[0]", "motor[1]", "low", "servo", "vbatLatest", "gyro"]
    frames = key(0, 1000, b"".join(map(zigzag, (10, -3, 1, 2, 3, -5))))
    frames += b"".join(b"P" + b"".join(map(zigzag, row)) for row in ((500, 1, 1, 0, 0, 0, 3), (4, 1, 1, 0, 0, 0, 0)))
    more = {"Field P predictor": [6, 2, 1, 1, 1, 1, 1, 3], "Field P encoding": [9] + [0] * 7, "P interval": interval}
    more |= {"motorOutput": (158, 2047), "minthrottle": 1070, "vbatref": 165}
    log = decode("made", made(frames, names, [0] * 6, [11, 5, 4, 8, 9, 0], **more))
    assert [log.columns[name][0] for name in names] == [168, 165, 1071, 1502, 168, -5]
    assert log.time_us.tolist() == [1000, 1500, 2004]
    assert log.columns["gyro"].tolist() == [-5, -2, -3]  # -3.5 is cut towards zero.
    assert log.columns["loopIteration"].tolist() == iterations


def test_events_pauses_and_the_clocks_wrap_lose_nothing():
    events = b"E\x00\x05" + b"E\x0d\x03\x09" + b"E\x0d\x83IPIP" + b"E\x1e\x01\x02" + b"E\x0f\x04"
    pause = b"E\x0e" + varint(96_000) + varint(90_000_000)
    frames = key(0, 2**32 - 10) + events + key(32, 5) + pause + key(96_000, 90_000_000)
    log = decode("made", made(frames, [], []))
    assert (log.time_us - 2**32).tolist() == [-10, 5, 90_000_000]
    assert log.summary.remarks == ["1 pause", "2 settings changed in flight"]


def test_gps_positions_reach_neither_the_log_nor_its_table(tmp_path):
    gps = {"Field H name": "GPS_home[0],GPS_home[1]", "Field H predictor": "0,0", "Field H encoding": "0,0"}
    gps |= {"Field G name": "time,GPS_coord[0]", "Field G predictor": "10,7", "Field G encoding": "1,0"}
    frames = key(0, 10, b"\2") + b"H" + zigzag(473977420) + zigzag(85455940) + b"G\1" + zigzag(7) + key(32, 20, b"\4")
    write_csv(decode("made", made(frames, ["gyroADC[0]"], [0], **gps)), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "loopIteration, time (us), gyroADC[0]\n0, 10, 1\n32, 20, 2\n"
    (tmp_path / "in.csv").write_text("time (us), gyroADC[0], GPS_coord[0], gpsHomeAzimuth\n1, 2, 47.39, 5\n")
    assert list(read_log(tmp_path / "in.csv").columns) == ["gyroADC[0]"]


@pytest.mark.parametrize("size", [40, 6000])
def test_a_damaged_stretch_is_skipped_and_told_of_and_what_follows_is_exact(size):
    columns, content = ramp()
    log = decode("made", content[:3000] + np.random.default_rng(1).bytes(size) + content[3000 + size :])
    kept = log.columns["loopIteration"]
    assert (log.summary.damaged_stretches, kept[-1]) == (1, 1999)
    assert size <= log.summary.damaged_bytes < size + 400
    assert (log.columns["gyroADC[0]"] == columns["gyroADC[0]"][kept]).all()
    assert (log.time_us == columns["time"][kept]).all()


def test_a_false_first_key_frame_does_not_cost_the_log():
    _, content = ramp()
    start = content.index(b"\nI") + 1
    log = decode("made", content[:start] + b"I\2\4\6\10" + content[start:])
    assert log.time_us[0] >= 9_000_000
    assert log.summary.frames >= 2000 - 16


def test_a_log_with_a_damaged_header_leaves_the_others_readable():
    content = ramp(50)[1].replace(b"I encoding:0", b"I encoding:4") + ramp(20)[1]
    log = decode("made", content)
    assert (log.summary.number, log.summary.frames) == (2, 20)
    with pytest.raises(InputError, match=r"log 1: the header is damaged: .* has 4"):
        decode("made", content, 1)
    with pytest.raises(InputError, match="no log 3"):
        decode("made", content, 3)


@given(cut=st.integers(61, 60_000))
def test_a_truncated_log_gives_the_frames_before_the_cut(flips, cut):
    whole = decode("whole", flips)
    try:
        log = decode("cut", flips[:cut])
    except InputError:
        assert cut < flips.index(b"\nI") + 100
    else:
        assert (log.group("motor", 4) == whole.group("motor", 4)[: log.summary.frames]).all()


@given(st.lists(st.tuples(st.integers(61, 8000), st.integers(0, 40), st.binary(max_size=12)), max_size=12))
def test_a_mutated_log_decodes_with_time_going_forward_or_is_refused(flips, edits):
    content = bytearray(flips[:12_000])
    for at, length, new in edits:
        content[at : at + length] = new
    try:
        log = decode("mutated", bytes(content))
    except InputError:
        return
    assert (np.diff(log.time_us) >= 0).all()
    read_settings(log.header)


def test_our_table_reads_back_the_same(flips, tmp_path):
    log = decode("flips", flips)
    write_csv(log, tmp_path / "log.csv")
    again = read_log(tmp_path / "log.csv")
    assert (again.time_us == log.time_us).all()
    assert {k: v.tolist() for k, v in again.columns.items()} == {k: v.tolist() for k, v in log.columns.items()}


TABLE = """loopIteration, time (us), gyroADC[0], vbatLatest (V), flightModeFlags (flags), failsafePhase (flags)
0, 1000, -3, 16.53, ANGLE_MODE, IDLE
1, 2000,  12, 16.50, ARM|ANGLE, IDLE
2, 3000, 7, 16.41, ANGLE_MODE|HORIZON_MODE, IDLE
"""


@pytest.mark.parametrize(
    "content",
    [
        TABLE.encode(),
        TABLE.replace("\n", "\r\n\r\n").encode("utf-16"),
        ("My flight\n" + TABLE.upper().replace(", ", ";").replace(".", ",")).encode(),
        ('"rollPID","45,80,30"\n' + TABLE + "3, 40").encode(),
    ],
)
def test_blackbox_decodes_table_comes_back_in_the_logs_own_units(tmp_path, content):
    (tmp_path / "log.csv").write_bytes(content)
    log = read_log(tmp_path / "log.csv")
    assert log.time_us.tolist() == [1000, 2000, 3000]
    assert log.columns["vbatLatest"].tolist() == [1653, 1650, 1641]
    assert log.columns["flightModeFlags"].tolist() == [1, 3, 3]
    assert log.summary.damaged_stretches == content.endswith(b"40")
    assert log.header.numbers("rollPID") == ([45, 80, 30] if b"rollPID" in content else [])


@pytest.mark.parametrize("fields", [182, 512])
def test_a_log_with_many_fields_is_read_and_so_is_its_table(tmp_path, fields):
    columns = ramp(40)[0]
    columns |= {f"aFieldWithALongName[{n}]": np.arange(40) - n for n in range(fields - len(columns))}
    write_csv(decode("wide", encode(columns, {})), tmp_path / "wide.csv")
    again = read_log(tmp_path / "wide.csv")
    assert (len(again.columns), again.columns["aFieldWithALongName[177]"][-1]) == (fields - 1, 39 - 177)


def test_a_log_with_too_many_fields_is_told_the_limit():
    with pytest.raises(InputError, match="log 1: has 604 fields, and the limit is 512"):
        decode("wide", encode(ramp(2)[0] | {f"extra[{n}]": np.zeros(2, int) for n in range(600)}, {}))


def test_the_command_counts_logs_and_frames_and_never_writes_over_its_input(cli, tmp_path):
    (tmp_path / "two.bbl").write_bytes(content := ramp(30)[1] + ramp(70)[1])
    result = json.loads(cli("blackbox", "two.bbl", "--csv", "out.csv", "--json").stdout)
    assert (result["logs"], result["log"], result["frames"]) == (2, 2, 70)
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 71
    assert cli("blackbox", "two.bbl", "--csv", "two.bbl").returncode == 2
    assert (tmp_path / "two.bbl").read_bytes() == content
