import itertools
import sys

import numpy as np
import pytest

import sim3d
from tests.model.mesh_files.channel import POINTS, POLYGONS, assert_channel, read, refusal

HEADER = """ISO-10303-21;
HEADER;
FILE_DESCRIPTION((''),'2;1');
FILE_NAME('','',(''),(''),'','','');
FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));
ENDSEC;
"""
MILLIMETER = "(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.MILLI.,.METRE.))"


class Step:
    """A file being written. Calling it adds an entity, and gives its name."""

    def __init__(self):
        self.entities = []

    def __call__(self, entity):
        self.entities.append(f"#{len(self.entities) + 1} = {entity};\n")
        return f"#{len(self.entities)}"

    def triple(self, values, kind="CARTESIAN_POINT"):
        return self(f"{kind}('',({','.join(f'{value:.12E}' for value in values)}))")

    def axes(self, origin, z=(0, 0, 1), x=(1, 0, 0)):
        z, x = (self.triple(axis, "DIRECTION") for axis in (z, x))
        return self(f"AXIS2_PLACEMENT_3D('',{self.triple(origin)},{z},{x})")

    def face(self, surface, *loops):
        bounds = ",".join(self(f"FACE_BOUND('',{loop},.T.)") for loop in loops)
        return self(f"ADVANCED_FACE('',({bounds}),{surface},.T.)")

    def loop(self, *edges):
        oriented = (self(f"ORIENTED_EDGE('',*,*,{edge},.{'FT'[forward]}.)") for edge, forward in edges)
        return self(f"EDGE_LOOP('',({','.join(oriented)}))")

    def text(self, faces, unit):
        shell = self(f"CLOSED_SHELL('',({','.join(faces)}))")
        solid = self(f"MANIFOLD_SOLID_BREP('it''s #999; /* not code',{shell})")
        radian = self("(NAMED_UNIT(*) PLANE_ANGLE_UNIT() SI_UNIT($,.RADIAN.))")
        context = self(
            f"(GEOMETRIC_REPRESENTATION_CONTEXT(3) GLOBAL_UNIT_ASSIGNED_CONTEXT(({radian},\n{self(unit)}))"
            " REPRESENTATION_CONTEXT('',''))"
        )
        shape = self(f"ADVANCED_BREP_SHAPE_REPRESENTATION('',({solid}),{context})")
        use = self("APPLICATION_CONTEXT('')")
        field, stage = self(f"PRODUCT_CONTEXT('',{use},'')"), self(f"PRODUCT_DEFINITION_CONTEXT('',{use},'')")
        product = self(f"PRODUCT('a','a','',({field}))")
        version = self(f"PRODUCT_DEFINITION_FORMATION('','',{product})")
        definition = self(f"PRODUCT_DEFINITION('','',{version},{stage})")
        owner = self(f"PRODUCT_DEFINITION_SHAPE('','',{definition})")
        self(f"SHAPE_DEFINITION_REPRESENTATION({owner},{shape})")
        return f"{HEADER}DATA;\n{''.join(self.entities)}ENDSEC;\nEND-ISO-10303-21;\n"


def channel(step, meters, unit):
    points, edges, faces = POINTS / meters, {}, []
    vertices = [step(f"VERTEX_POINT('',{step.triple(point)})") for point in points]
    for polygon in POLYGONS:
        sides = list(itertools.pairwise([*polygon, polygon[0]]))
        for a, b in (side for side in sides if side[::-1] not in edges):
            way = step(f"VECTOR('',{step.triple(points[b] - points[a], 'DIRECTION')},1.)")
            line = step(f"LINE('',{step.triple(points[a])},{way})")
            edges[a, b] = step(f"EDGE_CURVE('',{vertices[a]},{vertices[b]},{line},.T.)")
        corners = points[polygon]
        normal = np.cross(corners, np.roll(corners, -1, axis=0)).sum(axis=0)
        plane = step(f"PLANE('',{step.axes(corners[0], normal, corners[1] - corners[0])})")
        loop = step.loop(*((edges.get(side) or edges[side[::-1]], side in edges) for side in sides))
        faces.append(step.face(plane, loop))
    return step.text(faces, unit)


def cylinder(step, radius, height):
    rims, ends = [], []
    for z, up in ((0, False), (height, True)):
        start = step(f"VERTEX_POINT('',{step.triple((radius, 0, z))})")
        circle = step(f"CIRCLE('',{step.axes((0, 0, z))},{radius:.1f})")
        rims.append(step(f"EDGE_CURVE('',{start},{start},{circle},.T.)"))
        plane = step(f"PLANE('',{step.axes((0, 0, z), (0, 0, 2 * up - 1))})")
        ends.append(step.face(plane, step.loop((rims[-1], up))))
    side = step(f"CYLINDRICAL_SURFACE('',{step.axes((0, 0, 0))},{radius:.1f})")
    return step.text(
        [*ends, step.face(side, step.loop((rims[0], True)), step.loop((rims[1], False)))], MILLIMETER
    )


def test_meters_and_inches_read_alike(tmp_path, capfd):
    assert_channel(read(tmp_path / "a.step", channel(Step(), 1, MILLIMETER.replace(".MILLI.", "$"))))
    step = Step()
    length = step(f"LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),{step(MILLIMETER)})")
    powers = step("DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.)")
    inch = f"(CONVERSION_BASED_UNIT('INCH',{length}) LENGTH_UNIT() NAMED_UNIT({powers}))"
    meshes = read(tmp_path / "a.STP", channel(step, 0.0254, inch).replace("\n", " /* #0815 */\r\n"))
    assert_channel(meshes)
    assert meshes[0].metadata["unit"] == pytest.approx(0.0254)
    assert capfd.readouterr() == ("", "")


def test_a_curved_part_imports_with_its_true_mass_and_inertia(tmp_path):
    (tmp_path / "tank.step").write_text(cylinder(Step(), 1000, 3000))
    imported = sim3d.import_ship(tmp_path / "tank.step", thrusters=False, port=False, pieces=1)
    whole = imported.model.mass_properties
    assert imported.extents == pytest.approx([2, 2, 3], rel=0.003)
    assert whole.mass == pytest.approx(200 * 3 * np.pi, rel=0.003)
    assert np.diag(whole.inertia) / whole.mass == pytest.approx([1, 1, 0.5], rel=0.003)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("END-ISO", "", "cut short"),
        ("#1 =", "#9001 =", "it names #1, and does not have it"),
        ("LENGTH_UNIT()", "MASS_UNIT()", "unit of length is missing"),
        ("APPLICATION_CONTEXT", "DOCUMENT_FILE", "references to other files"),
        ("SHAPE_DEFINITION_REPRESENTATION(", "((", "syntax error"),
        ("= PLANE(", "= PLAIN(", "cannot read some faces"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, old, new, message):
    assert message in refusal(tmp_path / "a.step", cylinder(Step(), 1, 1).replace(old, new))


def test_a_missing_library_is_named_by_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "cascadio", None)
    assert 'pip install "sim3d[step]"' in refusal(tmp_path / "a.step", "ISO-10303-21;")
