import pytest
from msgspec.structs import replace

from dronesim.game.verification import verify
from dronesim.replay import library
from dronesim.replay.reader import read_replay
from dronesim.storage.errors import InputError
from tests.replay.runs import OVAL, record_hop


def hops(count):
    return [record_hop(library.new_path(), 20) for _ in range(count)]


@pytest.mark.parametrize("name", ["../x", "CON", "a/b\\c:*?", "=1+1", "Полёт 🚁"])
def test_a_name_stays_a_name(home, tmp_path, name):
    (path,) = hops(1)
    library.rename(path, name)
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]
    assert library.listing()[0].title == name
    assert library.find(name) == path
    assert verify(read_replay(path)).valid


def test_a_name_that_cannot_be_shown_is_refused():
    (path,) = hops(1)
    before = path.read_bytes()
    with pytest.raises(InputError, match="printable"):
        library.rename(path, "two\nlines")
    assert path.read_bytes() == before


def test_the_budget_takes_the_oldest_and_spares_bests_and_named_ones(three_laps):
    old_best, best, named, oldest, *newer = hops(6)
    (fastest := library.new_path()).write_bytes(three_laps[0].read_bytes())
    (by_hand := library.folder() / "from a friend.dsreplay").write_bytes(oldest.read_bytes())
    (damaged := library.new_path()).write_bytes(b"not a replay")
    library.mark_best(old_best, "oval")
    library.mark_best(best, "oval")
    library.rename(named, "Keep")
    assert library.prune() == []
    assert library.prune(sum(path.stat().st_size for path in newer)) == [oldest, old_best]
    assert set(library.files()) == {best, named, fastest, by_hand, damaged, *newer}


def test_nothing_is_deleted_while_the_list_of_bests_cannot_be_read():
    hops(3)
    (library.folder() / "bests.toml").write_text("[[")
    assert library.prune(0) == []


def test_the_first_list_of_bests_still_opens(samples):
    library.folder().mkdir(parents=True)
    (library.folder() / "bests.toml").write_bytes((samples / "replay-bests-1.toml").read_bytes())
    assert library.marked_bests() == {"20260101-120000-abcdef.dsreplay"}


def test_a_track_is_known_by_its_content_and_a_friends_lap_is_not_ones_own(three_laps):
    copy = library.take_in(three_laps[0])
    assert library.take_in(three_laps[0]) == copy
    assert [one.title for one in library.listing(replace(OVAL, name="Renamed"))] == ["three"]
    assert library.listing(replace(OVAL, route=("b", "a"))) == []
    assert library.best_for(OVAL) is None
    (own := library.new_path()).write_bytes(three_laps[0].read_bytes())
    hops(1)
    assert library.best_for(OVAL) == library.last_for(OVAL) == own
