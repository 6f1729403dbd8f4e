"""Each reader of tables, on files as people write them."""

import shutil

import pytest

from dronesim import InputError, load_track
from dronesim.course.importing import import_track
from dronesim.garage.catalogue import read_parts
from dronesim.garage.parts import PartKind
from dronesim.lab.blackbox import table as blackbox_table
from dronesim.lab.blackbox.files import read_log
from dronesim.replay.stick_file import read_sticks
from dronesim.storage.folders import shipped_folder
from dronesim.storage.warning import InputWarning

pytestmark = pytest.mark.filterwarnings("error::dronesim.storage.warning.InputWarning")
FOOT = 0.3048


@pytest.fixture
def file(tmp_path, samples):
    """A file from its text, or from the name of a sample."""

    def write(text):
        if text.endswith(".csv"):
            shutil.copy(samples / "tables" / text, tmp_path / "t.csv")
        else:
            (tmp_path / "t.csv").write_bytes(text.encode())
        return tmp_path / "t.csv"

    return write


def places(path):
    return [placed.position for placed in import_track(path).track.objects]


@pytest.mark.parametrize(
    ("text", "xs"),
    [
        ("hash-ids-some.csv", [0, 20, 20, 10, 0]),
        ("#,x,y\n#1,0,0\n# the far end, 2 m up\n#2,20,0\n", [0, 20]),
        ("gate;x;y\n#A;0;0\n#2b;20;0\n# 3;30;0\n#4 tower;40;0\n", [0, 20, 30, 40]),
        ('name,x,y\n"#home",0,0\nfar,20,0\n', [0, 20]),
        ("order,x,y\n#2,20,0\n#1,0,0\n", [0, 20]),
        ("# x, y\nx,y\n0,0\n#10,5\n20,0\n", [0, 20]),
        ('x,y,note\n0,0,"two\nlines, or 3"\n20,0,a 6" pole\n', [0, 20]),
        ("x (mm);y (mm)\n0;0,5\n20.000;0\n", [0, 20]),
        ("x (mm);y (mm)\n0;0\n20.000;1.000.000\n", [0, 20]),
        ("x (mm)\ty (mm)\n0\t0\n20 000\t0\n", [0, 20]),
        ("x;y\n0;0\n20.000;15.000\n", [0, 20]),  # 20 km is out of bounds.
        ("metres.csv", [0, 20, 20]),
        ("x-ft-y.csv", [0, 60 * FOOT, 60 * FOOT]),
        ("X in feet,Y/ft\n0,0\n10,0\n", [0, 10 * FOOT]),
        ('"X\n[yd]","Y\n[yd]"\n0,0\n10,0\n', [0, 30 * FOOT]),
        ("x,y\n(cm),(cm)\n0,0\n2000,0\n", [0, 20]),
        ("x,y\n-,-\n0,0\n20,0\n", [0, 20]),
        ("x,y\n0,0\n20 m,0\n100',0\n4000cm,0\n", [0, 20, 100 * FOOT, 40]),
        ("x (m),x (ft),y,x_error\n0,0,0,1\n20,65.6,0,1\n", [0, 20]),
    ],
)
def test_gate_tables_keep_every_row_and_unit(file, text, xs):
    assert [x for x, _, _ in places(file(text))] == pytest.approx(xs, abs=1e-3)


def test_lengths_with_no_unit_follow_x(file):
    assert places(file("x-ft-y.csv"))[2] == pytest.approx((60 * FOOT, 60 * FOOT, 3 * FOOT), abs=1e-3)


@pytest.mark.parametrize("text", ["name,x,y\na,0,0\n#Tower,9,9\nb,20,0\n", "no,x,y\n1,0,0\n#2,9,9\n3,20,0\n"])
def test_a_comment_that_could_be_a_row_is_named(file, text):
    with pytest.warns(InputWarning, match="row 3: is left out as a comment"):
        assert len(places(file(text))) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("open-quote.csv", "row 3: a double quote"),
        ('x,y,name\n0,0,a\n20,0,"last', "row 3: a double quote"),
        ('name,x,y\n"big,0,0\n"back",20,0\n', "row 2: a double quote"),
        ('x;name;y\n0;"big;0\n20;"back";5\n', "row 2: a double quote"),
        ("semi-1.250.csv", "row 3, column x_.mm.: '20.000' is ambiguous.*write 20000 or 20.0000"),
        ("x_cm;y_cm\n0;0\n2,000;0\n", "row 3.*ambiguous"),
        ("x\ty\n0\t0\n1.250\t0\n", "row 3.*ambiguous"),
        ("name;x;y\n1.1;0;0\n1.2;1.250;0\n", "row 3.*ambiguous"),
        ("dup-z.csv", "row 1: the column z appears twice"),
        ("x,y,Yaw,yaw (deg)\n0,0,1,2\n", "the column yaw appears twice"),
        ("x,y,name,Name\n0,0,a,b\n", "the column name appears twice"),
        ("x (furlongs),y\n0,0\n", "the unit 'furlongs' is not known"),
        ("x,y\n20 kg,0\n", "row 2, column x: '20 kg' is not a number"),
        ("x,y\n20 ft,0\n30,0\n", "row 3, column x: '30' has no unit"),
    ],
)
def test_doubtful_gate_tables_are_refused(file, text, message):
    with pytest.raises(InputError, match=message):
        import_track(file(text))


def test_files_that_are_not_utf_8_are_read_with_a_warning(file, samples, tmp_path):
    with pytest.warns(InputWarning, match="t.csv: is not UTF-8, so it was read as Windows-1252"):
        assert len(places(file("cp1251.csv"))) == 3
    (tmp_path / "t.toml").write_bytes(b"# caf\xe9\n" + (samples / "track-1.toml").read_bytes())
    with pytest.warns(InputWarning, match="t.toml: is not UTF-8"):
        assert load_track(tmp_path / "t.toml").objects == load_track(samples / "track-1.toml").objects


@pytest.mark.parametrize(
    "text",
    [
        "s-time.csv",
        "s-pct.csv",
        "Time (ms);Roll (%);Pitch (%);Yaw (%);Throttle (%)\n0;0;0;0;50,0\n1.000;0;0;0;60\n",
        "t,roll,pitch,yaw,throttle\ns,-,-,-,%\n0,0,0,0,50\n1,0,0,0,60\n",
        "t,roll,pitch,yaw,throttle\n0 s,0,0,0,50 %\n#0.5,0,0,0,1\n1000ms,0,0,0,0.6\n",
        "time,t,roll,pitch,yaw,throttle\n12:00,0,0,0,0,.5\n12:01,1,0,0,0,.6\n",
    ],
)
def test_stick_files_take_units(file, text):
    ticks, sticks = zip(*read_sticks(file(text)), strict=True)
    assert ticks == (0, 1000)
    assert [each.throttle for each in sticks] == pytest.approx([0.5, 0.6])


def test_a_stick_file_with_an_open_quote_is_refused(file):
    with pytest.raises(InputError, match="row 3: a double quote"):
        read_sticks(file("s-open-quote.csv"))


def test_parts_keep_rows_numbered_with_a_hash(file):
    assert [motor.kv_rpm for motor in read_parts(file("motor-hash.csv"), PartKind.MOTOR).values()] == [19000, 23000]


def test_parts_take_units_and_grouped_thousands(file):
    header = "look;ID;Name;Mass (kg);Price;Cells;Capacity (mAh);Resistance (mΩ);length_mm;Width [cm];Height\n"
    pack = read_parts(file(header + "#2a7de1;a;A;0,2;30;6S;1.300;18;7,5 cm;3,5;40 mm\n"), PartKind.BATTERY)["a"]
    assert (pack.mass_g, pack.cells, pack.capacity_mah, pack.resistance_ohm) == pytest.approx((200, 6, 1300, 0.018))
    assert (pack.length_mm, pack.width_mm, pack.height_mm) == pytest.approx((75, 35, 40))


def test_a_parts_name_cannot_steer_a_terminal(file):
    text = (shipped_folder("parts") / "motor.csv").read_text("utf-8").replace(",Pip", ",\x1b[2JPip")
    assert read_parts(file(text), PartKind.MOTOR)["pip-0702-19000kv"].name == "?[2JPip 0702 19000KV"


def test_a_parts_heading_that_leaves_out_its_unit_is_refused(file):
    text = (shipped_folder("parts") / "motor.csv").read_text("utf-8").replace("mass_g", "mass")
    with pytest.raises(InputError, match=r"row 2, column mass: .* has no unit"):
        read_parts(file(text), PartKind.MOTOR)


LOG = ["loopIteration;time;gyroADC[0];motor[0];flightModeFlags", "0;999000;-1250;1250;1", "1;1000000;7;998;3"]


def as_read(path):
    log = read_log(path)
    return [list(row) for row in zip(log.time_us, *list(log.columns.values())[1:], strict=True)]


@pytest.mark.parametrize("rows_at_once", [1, 1000])
@pytest.mark.parametrize(
    "lines",
    [
        [LOG[0], "0;999.000;-1.250;1.250;1", "1;1.000.000;7;998;3"],
        [LOG[0].replace(";", ","), '0,"999,000","-1,250","1,250",1', '1,"1,000,000",7,998,3'],
        [LOG[0], "0;999 000;-1'250;1\u00a0250;1", "1;1,000E+06;7,0;998;ARM|ANGLE"],
        [LOG[0], ";µs;deg/s;;flags", *LOG[1:]],
        [LOG[0], "count;ms;;;", "0;999;-1250;1250;1", "1;1000;7;998;3"],
        [LOG[0], "words;words;words;words;words", *LOG[1:]],
        [*LOG[:2], LOG[0], "# landed", LOG[2]],
        [*LOG[:2], '0;999500;"0;0;0', LOG[2]],
    ],
)
def test_a_blackbox_table_follows_the_same_rules(file, monkeypatch, lines, rows_at_once):
    monkeypatch.setattr(blackbox_table, "ROWS_AT_ONCE", rows_at_once)
    assert as_read(file("\n".join(lines))) == [[999_000, -1250, 1250, 1], [1_000_000, 7, 998, 3]]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_volts_with_three_decimals_are_not_thousands(file, delimiter):
    text = "time,gyroADC[0],vbatLatest (V)\n1,2,16.330\n".replace(",", delimiter)
    assert read_log(file(text)).columns["vbatLatest"] == [1633]


def test_a_row_of_units_over_values_as_logged_is_doubted(file):
    with pytest.warns(InputWarning, match="column vbatLatest: is read as the firmware logs it"):
        assert read_log(file("time,gyroADC[0],vbatLatest\nus,deg/s,V\n1,2,1653\n")).columns["vbatLatest"] == [1653]
    assert read_log(file("time,gyroADC[0],vbatLatest\nus,deg/s,V\n1,2,16.53\n")).columns["vbatLatest"] == [1653]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time (ms);gyroADC[0]\n1.250;3\n", "row 2, column time: '1.250' is ambiguous"),
        ("time,gyroADC[0],gyroadc[0]\n1,2,3\n", "appears twice"),
        ("time (days),gyroADC[0]\n1,2\n", "the unit 'days' is not known"),
    ],
)
def test_doubtful_blackbox_tables_are_refused(file, text, message):
    with pytest.raises(InputError, match=message):
        read_log(file(text))
