import pytest

from sim3d.errors import InputError
from sim3d.importer.thruster_table import read_thruster_table

CLEAN = """name,x,y,z,dx,dy,dz,max_thrust,min_on_time
Düse 1,-1.25,0.5,0,1,0,0,1200,0.02
b,2,0,0,0,-1,0,22.5,
"""
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return read_thruster_table(tmp_path / "table.csv")

    return write_and_read


def test_a_clean_table(read):
    (first, second), notes = read(CLEAN)
    assert (first.name, first.position, first.direction) == ("Düse 1", (-1.25, 0.5, 0), (1, 0, 0))
    assert (first.max_thrust, first.min_on_time, second.min_on_time, notes) == (1200, 0.02, 0, [])


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("Düse 1", "Düse\xa01"),
        CLEAN.replace("Düse 1", '"Düse\n1"'),
        CLEAN.replace("ü", "u\u0308").replace("max_thrust", "Thrust \uff08N\uff09"),
        GERMAN,
        "sep=;\n" + GERMAN,
        GERMAN.replace("1200", "1.200"),
        GERMAN.replace("1200", "1\u202f200,0"),
        GERMAN.replace(";", "\t"),
        CLEAN.replace("1200", '"1,200"'),
        CLEAN.replace("-", "\u2212").replace(",", " , "),
        'Tug "B, rev 2,,,\n\n,,,,,,,,\n' + CLEAN.replace("\nb", "\n,,,,,,,,\n\nb") + ",,\n",
        "\n".join(",".join(f'"{cell}"' for cell in line.split(";")) for line in GERMAN.splitlines()),
        "\n".join(f",{line}," for line in CLEAN.splitlines()),
        CLEAN.replace("time\n", "time\n,m,m,m,-,-,-,[N],s\n").replace("-1.25", "(1.25)"),
        "Thruster,X (mm),Y [cm],Pos Z (m),Exhaust X,Exhaust Y,Exhaust Z,Thrust (kN),Min on-time (ms)\n"
        "Düse 1,-1250,50,0,-2,0,0,1.2,20\nb,2000,0,0,0,1,0,2.25E-2\n",
    ],
    ids=range(16),
)
def test_it_reads_the_same_however_it_is_saved(read, text):
    assert read(text) == read(CLEAN)


def test_what_is_left_out_is_told(read):
    thrusters, notes = read(CLEAN.replace("min_on_time", "supplier") + "Total,1,0,0,1,1,0,1222.5\n")
    assert len(thrusters) == 2
    assert notes == [
        "These columns of the table are not used: supplier.",
        "Line 4 of the table holds no thruster: 'Total 1 0 0 1 1 0 1222.5'.",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("min_on_time", "min_ontime"), "line 1: .*Did you mean 'min_on_time'"),
        (CLEAN.replace("max_thrust", "max_thrust (hp)"), "line 1: .*Choices: N, mN, kN"),
        (CLEAN.replace("b,", "b\0,"), "line 3, name: .*control character"),
        (CLEAN.replace("dz", "y"), "more than one column for y"),
        (CLEAN.replace("22.5,", "22,5,0,1"), "line 3: .*more cells"),
        (CLEAN.replace("0.5", "#REF!"), "line 2, y: '#REF!' is not a number"),
        (CLEAN.replace("0.5", ""), "line 2, y: the cell is empty"),
        (CLEAN.replace("1200", "0"), "line 2, max_thrust: should be greater than 0"),
        (CLEAN.replace("b,", "Düse 1,"), "line 3: there is already"),
        ("x;y;z;dx;dy;dz;thrust\n0;0;0;1;0;0;1.200\n", "line 2, max_thrust: '1.200' may be in thousands"),
        ("0,0,0,1,0,0,400\n", "no heading"),
        ("x,y,z,dx,dy,dz,thrust\n" + "0,0,0,1,0,0,400\n" * 4097, "1 to 4096"),
    ],
    ids=range(12),
)
def test_a_fault_is_named_with_its_place(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("heading", "units", "row"),
    [
        ("x,y,z,thrust,min_on_time", ",,,KN,ms", "1,2,3,1.2,20"),
        ("x,y,z,thrust,min_on_time", "MM,Centimetres,[m],kilonewtons,msec", "1000,200,3,1.2,20"),
        ("x_mm,y_mm,z_m,thrust_kN,min_on_time_us", "", "1000,2000,3,1.2,20000"),
        ("X in cm,Y in cm,Z / cm,Thrust (kN) (vacuum),Min on time µs", ",,,kN,", "100,200,300,1.2,2e4"),
        ("x,y,z,thrust (lb),min_on_time", "", "1,2,3,269.7707317,0.02"),
    ],
)
def test_a_unit_is_understood_wherever_it_stands(read, heading, units, row):
    (thruster,), notes = read(f"{heading},dx,dy,dz\n{units}\n{row},1,0,0\n")
    assert (*thruster.position, thruster.max_thrust, thruster.min_on_time) == pytest.approx(
        (1, 2, 3, 1200, 0.02)
    )
    assert notes == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("time\n", "time\n,,,,,,,kips,\n", "Unknown unit of max_thrust 'kips'"),
        ("time\n", "time\n,,,,,,,10^3 N,\n", "Unknown unit of max_thrust"),
        ("time\n", "time (s)\n,,,,,,,,ms\n", "given in both s and ms"),
        ("max_thrust", "thrust (mn)", "Unknown unit of max_thrust 'mn'"),
        ("max_thrust", "thrust (N) [kN]", "given in both"),
        ("min_on_time", "mass_slug", "Unknown unit of mass 'slug'"),
        ("min_on_time", "Thrust unit", "would be left out"),
        ("dx", "dx (deg)", "Unknown unit of dx"),
        ("x,y,z", "x,y,z (mm)", "z has a unit, and x has none"),
        ("name", "All lengths in mm\nname", "line 1: 'mm' may be the unit of x"),
        ("22.5,\n", "22.5,\nThrust is in kN\n", "line 4: 'kN' may be the unit of max_thrust"),
        ("\nb", "\n,,,,,,,kN,\nb", "line 3: a row of units must stand right below"),
        ("1200", "1.2 kN", "A unit goes in the heading"),
        ("1200", "50%", "is a percentage"),
    ],
)
def test_a_unit_that_is_not_understood_is_refused(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN.replace(old, new))


def test_titles_captions_and_columns_that_give_no_unit_are_left_out(read):
    text = "Tug in orbit with 1.2 kN thrusters\n" + CLEAN.replace("time\n", "time,thrust source\nAft pod\n")
    assert read(text)[0] == read(CLEAN)[0]


def test_a_workbook_is_named_as_one(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(b"PK\3\4\xff")
    with pytest.raises(InputError, match=r"is a workbook.*CSV"):
        read_thruster_table(tmp_path / "a.xlsx")
