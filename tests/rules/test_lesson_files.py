import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dronesim.rules.lessons.faults import Fault
from dronesim.rules.lessons.judge import Award, award_for
from dronesim.rules.lessons.lesson import Measure, StepKind, load_lesson, load_syllabus
from dronesim.storage.errors import InputError


def test_the_first_format_still_opens(samples):
    lesson = load_lesson(samples / "lesson-1.toml")
    assert [step.kind for step in lesson.steps] == [StepKind.HOVER, StepKind.LAND]
    assert lesson.medals == {Measure.TOUCHDOWN: (1.2, 0.7), Measure.OFFSET: (0.9, 0.4)}
    assert lesson.mistaken_moves == (lesson.demonstration[0], *lesson.mistake.moves)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("format = 1", "format = 2", "needs a newer dronesim"),
        ('kind = "hover"', 'kind = "hoover"', "steps item 1, kind: 'hoover' is not known; did you mean 'hover'"),
        ('kind = "hover"', 'kind = "gates"', "they take 1 gates, but the track's route has 0"),
        ("at = [-14, 32, 0]\n", "", "steps item 2: a step of the kind 'land' needs"),
        ("touchdown = [1.2, 0.7]", "touchdown = [0.7, 1.2]", "gold cannot be the larger"),
        ("touchdown = ", "twist = ", "no step measures 'twist'"),
        ("touchdown = ", "tuchdown = ", "'tuchdown' is not known; did you mean 'touchdown'"),
        ("after = 1", "after = 3", "more than the demonstration's 2 moves"),
        ('drone = "trainer"', 'drone = "traner"', "did you mean 'trainer'"),
        ("seconds = 60", "seconds = nan", "not a finite number"),
    ],
)
def test_a_bad_lesson_names_its_file_and_cause(samples, tmp_path, old, new, words):
    (path := tmp_path / "mine.toml").write_text((samples / "lesson-1.toml").read_text().replace(old, new))
    with pytest.raises(InputError, match=rf"mine\.toml.*{words}"):
        load_lesson(path)


@settings(max_examples=40)
@given(line=st.integers(0, 200), value=st.sampled_from(["", "0", "-1", "1e99", '"x"', "[]", "[1, 2]", "{}", "true"]))
def test_a_damaged_line_is_read_or_refused_plainly(samples, tmp_path, line, value):
    lines = (samples / "lesson-1.toml").read_text().splitlines()
    lines[line % len(lines)] = value and f"{lines[line % len(lines)].partition(' = ')[0]} = {value}"
    (path := tmp_path / "mine.toml").write_text("\n".join(lines))
    try:
        outcome = load_lesson(path).steps
    except InputError as error:
        outcome = error.source == str(path) and error.cause
    assert outcome


def test_a_pilot_s_own_lessons_join_their_grade_and_a_broken_one_is_reported(samples, home):
    (folder := home / "lessons").mkdir(parents=True)
    text = (samples / "lesson-1.toml").read_text().replace("number = 2\n", "").replace("touchdown =", "Touchdown =")
    (folder / "mine.toml").write_text(text, encoding="utf-16")
    (folder / "broken.toml").write_text("format = 1")
    troubles = []
    assert list(load_syllabus(troubles.append))[5:8] == ["first-gates", "mine", "first-acro"]
    assert len(troubles) == 1
    assert "broken.toml" in troubles[0]


def test_a_limit_that_is_just_met_wins_its_medal():
    assert [award_for(value, (2.0, 1.0)) for value in (2.01, 2.0, 1.01, 1.0)] == [1, 2, 2, Award.GOLD]


def test_every_fault_has_its_own_words():
    assert len({fault.headline for fault in Fault}) == len({fault.advice for fault in Fault}) == len(Fault)
