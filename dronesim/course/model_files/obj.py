"""Reads Wavefront OBJ, with its MTL files.

trimesh reads the numbers. It is given the faces sorted into groups of one form, with no relative indices, since it
misreads those in a file of several objects.
"""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from dronesim.course.assets import Asset, texture_name
from dronesim.course.model_files.parts import (
    MAX_MATERIALS,
    MAX_TRIANGLES,
    MAX_VERTICES,
    ModelMaterial,
    ModelPart,
    ModelTexture,
    TextureReader,
    check_count,
    check_faces,
    looks_of,
    parsing,
)
from dronesim.course.model_files.polygons import triangulated
from dronesim.course.side_files import decoded, material_libraries, material_statements
from dronesim.storage.errors import InputError

MAX_CORNERS = 1000  # Of one face.
MAX_GROUPS = 4000
_NUMBER, _INDEX = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?"), re.compile(r"[-+]?0*[1-9]\d{0,9}")
_WHITE = (1.0, 1.0, 1.0)
_Form = tuple[str, int, int, bool]  # Of a face: its material, its corners, its slashes, and whether they are doubled.


def read_obj(asset: Asset) -> list[ModelPart]:
    path, content = asset.path, asset.read()
    check_count(path, content.count(b"\nf "), MAX_TRIANGLES, "faces")
    check_count(path, max(content.count(b"\n"), content.count(b"\r")), 2 * MAX_VERTICES, "lines")
    text = decoded(content).replace("\r\n", "\n").replace("\r", "\n")
    with parsing(path, "an OBJ"):
        try:
            meshes = _meshes(path, text)
        except InputError:
            raise
        except (ValueError, LookupError, TypeError):
            _blame_a_line(path, text)
            raise
        materials = _materials(asset, material_libraries(content), {form[0] for form in meshes})
        return [_part(path, mesh, materials.get(form[0])) for form, mesh in meshes.items()]


def _meshes(path: Path, text: str) -> dict[_Form, dict[str, Any]]:
    vertex_lines, groups = _sorted_lines(path, text)
    check_count(path, sum((form[1] - 2) * len(lines) for form, lines in groups.items()), MAX_TRIANGLES, "triangles")
    check_count(path, len({form[0] for form in groups}), MAX_MATERIALS, "materials")
    if not groups:
        return {}
    from trimesh.exchange.obj import load_obj

    faces = (line for n, lines in enumerate(groups.values()) for line in (f"o {n}", *lines))
    tidy = io.StringIO("\n".join((*vertex_lines, *faces)))
    geometry = load_obj(tidy, skip_materials=True, split_objects=True)["geometry"]
    meshes = {form: geometry[str(n)] for n, form in enumerate(groups)}
    if any(meshes[form]["faces"].shape != (len(lines), form[1]) for form, lines in groups.items()):
        raise ValueError("a face was misread")
    if any(mesh["vertices"].shape[1:] != (3,) for mesh in meshes.values()):
        raise ValueError("a vertex was misread")
    return meshes


def _blame_a_line(path: Path, text: str) -> None:
    """Raise the error for the first line that is at fault, if any is."""
    lines, seen = text.split("\n"), 0
    total = sum(line.lstrip()[:2] in ("v ", "v\t") for line in lines)
    for number, line in enumerate(lines, 1):
        keyword, *words = line.partition("#")[0].split() or [""]
        if "\\" in words:  # It goes on in the next line.
            seen += keyword == "v"
        elif keyword == "v":
            seen += 1
            if len(words) < 3 or not all(map(_NUMBER.fullmatch, words)):
                raise InputError(path, "a vertex needs three numbers, with points for decimals", f"line {number}")
        elif keyword == "f":
            indices = (word.partition("/")[0] for word in words)
            if not all(_INDEX.fullmatch(index) and -seen <= int(index) <= total for index in indices):
                raise InputError(path, "a face names a vertex that is not there", f"line {number}")


def _sorted_lines(path: Path, text: str) -> tuple[list[str], dict[_Form, list[str]]]:
    text = text.replace("\\\n", " ").replace("\t", " ")
    text = re.sub(" {2,}", " ", text) if "  " in text else text
    kinds: dict[str, list[str]] = {"v": [], "vt": [], "vn": []}
    groups: dict[_Form, list[str]] = {}
    material = ""
    for whole in text.split("\n"):
        line = whole.partition("#")[0].strip()
        keyword = line.partition(" ")[0]
        if keyword in kinds:
            kinds[keyword].append(line)
        elif keyword == "f" and (corners := line.count(" ")) >= 3:
            if (lines := groups.get(form := (material, corners, line.count("/"), "//" in line))) is None:
                check_count(path, corners, MAX_CORNERS, "corners in one face")
                check_count(path, len(groups) + 1, MAX_GROUPS, "kinds of face or more")
                lines = groups[form] = []
            lines.append(
                _absolute(line, [len(each) for each in kinds.values()]) if "-" in line or " 0" in line else line
            )
        elif keyword == "usemtl":
            material = whole.strip()[len(keyword) :].strip()
    return [line for lines in kinds.values() for line in lines], groups


def _absolute(face: str, counts: list[int]) -> str:
    """A face whose negative indices, which count back from the latest vertex, are made plain."""

    def plain(index: str, count: int) -> str:
        if index.startswith("-") and count + int(index) < 0:
            raise IndexError(index)
        return str(count + 1 + int(index)) if index.startswith("-") else index

    if any(int(corner.partition("/")[0]) == 0 for corner in face.split()[1:]):
        raise IndexError(face)
    return "f " + " ".join("/".join(map(plain, corner.split("/"), counts)) for corner in face.split()[1:])


def _part(path: Path, mesh: dict[str, Any], material: ModelMaterial | None) -> ModelPart:
    vertices, colors = mesh["vertices"], mesh.get("vertex_colors")
    check_faces(path, mesh["faces"], len(vertices))
    if (uvs := getattr(mesh["visual"], "uv", None)) is not None:
        uvs = np.asarray(uvs) * (1, -1) + (0, 1)
    if material and material.texture:
        colors = None  # A scan that has both has the same colours twice.
    elif colors is not None:
        colors, material = np.clip(colors / (255 if colors.max() > 1.001 else 1), 0, 1), ModelMaterial(_WHITE)
    looks = looks_of(len(vertices), mesh.get("vertex_normals"), uvs, colors)
    return ModelPart(material or ModelMaterial(), vertices, triangulated(vertices, mesh["faces"]), looks)


def _materials(asset: Asset, libraries: list[str], wanted: set[str]) -> dict[str, ModelMaterial]:
    reader, materials = TextureReader(asset.path), {}
    found: dict[str | None, ModelTexture | None] = {}

    @cache
    def texture(name: str) -> ModelTexture | None:
        if (file := asset.side_files.get(name)) is None or file not in found:
            found[file] = reader.read(name, asset.read(name) if file else None)
        return found[file]

    for library in dict.fromkeys(libraries):
        entries = dict(_entries(asset.read(library))) if asset.side_files.get(library) else {}
        if wanted == {""} and len(entries) == 1:  # Some scanners never say which material to use.
            entries = {"": next(iter(entries.values()))}
        for name, entry in entries.items():
            if name in wanted and entry.get("map_kd") and (picture := texture(texture_name(library, entry["map_kd"]))):
                materials[name] = ModelMaterial(_WHITE, picture, "map_d" in entry)
            elif name in wanted:
                with suppress(ValueError):
                    red, green, blue = np.nan_to_num(np.array(entry.get("kd", "").split(), float)).clip(0, 1).tolist()
                    materials[name] = ModelMaterial((red, green, blue))
    return materials


def _entries(library: bytes) -> Iterator[tuple[str, dict[str, str]]]:
    """Each material's name, with statements that are whole once the next has been given."""
    entry: dict[str, str] = {}
    for keyword, rest in material_statements(library):
        if keyword == "newmtl":
            entry = {}
            yield " ".join(rest.split()), entry
        else:
            entry[keyword] = rest
