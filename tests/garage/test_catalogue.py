import csv
import io
import json
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from dronesim import InputError, load_drone
from dronesim.garage.catalogue import load_catalogue, parts_of, read_parts, shipped_parts
from dronesim.garage.parts import PartKind
from dronesim.storage.folders import shipped_folder

MOTORS = (
    "id,name,mass_g,price,look,stator_diameter_mm,stator_height_mm,kv_rpm,resistance_ohm,idle_amps,max_cells,mount,shaft_mm\n"
    "mine,My motor,31.5,90,#112233,22,7,1800,0.07,1.1,6,16mm,5\n"
)


@pytest.fixture
def own_table(home):
    def write(text, name="motor.csv"):
        (home / "parts").mkdir(parents=True, exist_ok=True)
        (home / "parts" / name).write_text(text, encoding="utf-8")

    return write


def test_there_are_two_dozen_of_each_kind_and_no_released_id_is_gone(samples):
    counts = Counter(part.kind for part in shipped_parts().values())
    assert min(counts[kind] for kind in PartKind) >= 24
    assert set((samples / "part-ids-1.txt").read_text().split()) <= set(shipped_parts())


def test_lithium_polymer_packs_weigh_what_real_ones_do(shared_data):
    with (shared_data / "parts" / "lipo_discharge_points.csv").open(encoding="utf-8") as stream:
        real = [float(r["mass_g"]) / float(r["cells"]) / float(r["capacity_mAh"]) for r in csv.DictReader(stream)]
    for pack in parts_of(shipped_parts(), PartKind.BATTERY):
        if not pack.id.startswith("marathon"):  # Lithium-ion.
            assert 0.85 * min(real) < pack.mass_g / pack.cells / pack.capacity_mah < 1.1 * max(real)


@pytest.mark.parametrize("kind", PartKind)
@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp1252"])
def test_a_table_saved_by_a_german_spreadsheet_reads_like_the_clean_one(tmp_path, kind, encoding):
    clean = shipped_folder("parts") / f"{kind}.csv"
    header, *rows = csv.reader(io.StringIO(clean.read_text(encoding="utf-8")))
    rows = [[c.replace(".", ",") if c.replace(".", "").isdigit() else c for c in row] for row in reversed(rows)]
    lines = ["Meine Teile", "", *(";".join(row[::-1]) + ";" for row in ([c.upper() for c in header], [""] * 9, *rows))]
    (tmp_path / "t.csv").write_bytes("\r\n".join(lines).encode(encoding))
    assert read_parts(tmp_path / "t.csv", kind) == read_parts(clean, kind)


def test_a_user_s_part_can_be_built_with(own_table, samples, tmp_path):
    own_table(MOTORS.replace("mine", "Mine"), "Motors from the club.CSV")
    (tmp_path / "b.toml").write_text((samples / "build-1.toml").read_text().replace("corvid-2207-1950kv", "MINE"))
    assert load_drone(tmp_path / "b.toml").motor.kv_rpm == 1800


@pytest.mark.parametrize(
    ("old", "new", "column"),
    [
        ("31.5", "heavy", "mass_g"),
        ("31.5", "-3", "mass_g"),
        (",90,", ",9.5,", "price"),
        ("#112233", "blue", "look"),
        ("16mm", "", "mount"),
        ("mine", "my motor", "id"),
        ("mine", "lark-5", "id"),
    ],
)
def test_a_bad_cell_is_named_by_file_row_and_column(own_table, old, new, column):
    own_table(MOTORS.replace(old, new))
    with pytest.raises(InputError, match=f"motor.csv: row 2, column {column}: "):
        load_catalogue()


def test_a_bad_table_stops_the_listing_but_not_the_stock_drones_or_the_game(own_table, cli):
    own_table(MOTORS.replace("1800", "fast"))
    result, errors = cli("parts"), []
    assert result.returncode == 2
    assert "motor.csv: row 2, column kv_rpm: 'fast' is not a number" in result.stderr
    assert load_catalogue(errors.append) == shipped_parts()
    assert len(errors) == 1
    assert load_drone("racer-5").mass > 0


@given(st.integers(0, 12), st.text(max_size=8) | st.floats().map(str))
def test_any_cell_gives_a_part_or_an_input_error(own_table, column, text):
    header, row = csv.reader(io.StringIO(MOTORS))
    out = io.StringIO()
    csv.writer(out).writerows([header, [*row[:column], text, *row[column + 1 :]]])
    own_table(MOTORS)
    clean = load_catalogue()["mine"]
    own_table(out.getvalue())
    with suppress(InputError):
        for part in set(load_catalogue().values()) - set(shipped_parts().values()):
            assert replace(part, **{header[column]: getattr(clean, header[column])}) == clean


def test_the_commands_list_parts_and_drones(cli):
    parts, drones = (json.loads(cli(name, "--json").stdout) for name in ("parts", "drones"))
    assert {(p["id"], p["kind"], p["price"], p["mass"]) for p in parts} == {
        (part.id, part.kind, part.price, part.mass) for part in shipped_parts().values()
    }
    racer = next(drone for drone in drones if drone["id"] == "racer-5")
    assert (racer["mass"], racer["thrust_to_weight"]) == (
        load_drone("racer-5").mass,
        load_drone("racer-5").thrust_to_weight,
    )
    assert "whoop-65" in cli("drones").stdout
