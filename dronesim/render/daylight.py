"""A course's light at each time of day. East is +x, and all colours were chosen by eye."""

import math
from dataclasses import replace

from msgspec import structs

from dronesim.course.course import Course
from dronesim.course.maps import Lamp, Light, Sky
from dronesim.profile.time_of_day import TimeOfDay

LIGHTS = {
    TimeOfDay.MORNING: Light(-20, 19, "#ffe6c0", "#5c93d6", "#ecdfd4", ambient="#9aa6bd", visibility=800),
    TimeOfDay.NOON: Light(265, 62, "#fff7e8", "#2f74d8", "#c8e0f5", visibility=1900),
    TimeOfDay.EVENING: Light(192, 14, "#ffc47a", "#4870b6", "#fbcb9c", ambient="#9c98ae", visibility=1900),
    TimeOfDay.DUSK: Light(172, 5, "#f58a52", "#2b3a78", "#d9917c", ambient="#80799c", visibility=1500),
    TimeOfDay.NIGHT: Light(300, 40, "#56648a", "#050a1e", "#1a2544", sky=Sky.NIGHT, ambient="#3f4a6c", visibility=1200),
}
FLOODLIT = (TimeOfDay.DUSK, TimeOfDay.NIGHT)
GATE_LAMP_COLOR, GATE_LAMP_REACH, GATE_LAMP_STRENGTH = "#e6eeff", 13.0, 0.5
LAMP_SPACING = 6.0  # Metres. Gates that stand closer together share a lamp.
MOST_LAMPS = 200


def at_time(course: Course, time_of_day: TimeOfDay) -> Course:
    """The course in that light, to be drawn. A map keeps its clouds, its mist and its lamps, and a hall its light."""
    own = course.map.light
    if time_of_day is TimeOfDay.MAP or own.sky is Sky.INDOOR:
        return course
    light = LIGHTS[time_of_day]
    light = structs.replace(
        light,
        clouds=own.clouds,
        visibility=min(own.visibility, light.visibility),
        lamps=own.lamps + (_gate_lamps(course) if time_of_day in FLOODLIT else ()),
    )
    return replace(course, map=structs.replace(course.map, light=light))


def _gate_lamps(course: Course) -> tuple[Lamp, ...]:
    """A pool of light at the start and at each gate, so that a course can be raced in the dark."""
    places = [course.pad]
    for opening in course.route:
        x, y, z = opening.aim.tolist()
        if len(places) < MOST_LAMPS and min(math.dist((x, y, z), place) for place in places) > LAMP_SPACING:
            places.append((x, y, z))
    return tuple(Lamp(place, GATE_LAMP_COLOR, GATE_LAMP_REACH, GATE_LAMP_STRENGTH) for place in places)
