"""The colours of everything that shows a pilot the way, in the scene and over it. All are sRGB, 0..255.

No one colour shows on sky, grass, concrete and a dark hall alike, so every guide is a light core in a dark casing: on
any ground one of the two has contrast, whatever hues the pilot can see. `python -m tools.check_guides` measures it.
"""

GO = (240, 255, 40)  # The way to fly. Of all strong colours yellow is the lightest, with any kind of colour blindness.
STOP = (255, 175, 255)  # The wrong side of a gate, or a place to brake. It always has a shape of its own, too.
CASING = (6, 8, 14)
