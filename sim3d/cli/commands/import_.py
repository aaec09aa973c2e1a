"""`sim3d import`: make a flyable ship of a mesh or a foreign URDF."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sim3d.cli.output import JsonOption, messages, print_json, results
from sim3d.errors import InputError
from sim3d.processes import shell_command


def import_(
    file: Annotated[Path, Argument(help="An STL, OBJ, GLB, glTF, DAE, PLY, URDF or xacro file.")],
    out: Annotated[Path, Option(help="The URDF file to write. Its meshes go in a folder beside it.")],
    mass: Annotated[float | None, Option(help="Mass, kg. Default: the file's, or 200 kg/m^3.")] = None,
    length: Annotated[float | None, Option(help="Scale the longest side to this, m.")] = None,
    unit: Annotated[str | None, Option(help="The file's unit: m, cm, mm, km, in or ft.")] = None,
    up: Annotated[str | None, Option(help="The file's axis that points up, such as y or -z.")] = None,
    forward: Annotated[str | None, Option(help="The file's axis that points forward.")] = None,
    thrusters: Annotated[Path | None, Option(help="Your own thrusters, as a CSV table.")] = None,
    acceleration: Annotated[float, Option(help="What the placed thrusters give, m/s^2.")] = 0.1,
    no_thrusters: Annotated[bool, Option("--no-thrusters", help="Place no thrusters.")] = False,
    port_diameter: Annotated[
        float | None, Option(help="Of the probe, m. Default: 0.8, or 0.16 for a hull under 1 m.")
    ] = None,
    no_port: Annotated[bool, Option("--no-port", help="Place no docking port.")] = False,
    pieces: Annotated[int, Option(help="At most this many convex collision pieces.")] = 32,
    arg: Annotated[list[str] | None, Option(help="A xacro argument, as NAME=VALUE. Repeatable.")] = None,
    keep_masses: Annotated[
        bool, Option("--keep-masses", help="Keep a URDF's missing and token masses and inertias.")
    ] = False,
    allow: Annotated[
        list[Path] | None, Option(help="A file or folder that the model may read, even hidden. Repeatable.")
    ] = None,
    allow_env: Annotated[
        list[str] | None, Option(metavar="NAME", help="An environment variable that it may read. Repeatable.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace a ship that sim3d saved there.")] = False,
    json: JsonOption = False,
) -> None:
    """Make a flyable ship of a mesh or a foreign URDF."""
    from rich.progress import Progress

    from sim3d.importer.importing import import_ship

    arguments = [text.partition("=") for text in arg or []]
    for name, equals, _ in arguments:
        if not equals:
            raise InputError(f"--arg takes NAME=VALUE, not {name!r}")
    if thrusters and no_thrusters:
        raise InputError("Give --thrusters or --no-thrusters, not both")
    if not messages.is_terminal:
        messages.print(f"Importing {file}...")
    with Progress(console=messages, transient=True, disable=not messages.is_terminal) as bar:
        task = bar.add_task("Importing", total=1)
        imported = import_ship(
            file,
            out,
            mass=mass,
            length=length,
            unit=unit,
            up=up,
            forward=forward,
            thrusters=thrusters or not no_thrusters,
            acceleration=acceleration,
            port=not no_port,
            port_diameter=port_diameter,
            pieces=pieces,
            xacro_arguments={name.rstrip(":"): value for name, _, value in arguments},
            keep_masses=keep_masses,
            allow=allow or (),
            allow_env=allow_env or (),
            overwrite=force,
            progress=lambda share: bar.update(task, completed=share),
        )
    ship, whole = imported.model, imported.model.mass_properties
    if json:
        print_json(
            {
                "out": str(out),
                "mass": whole.mass,
                "center_of_mass": whole.center,
                "inertia": whole.inertia,
                "extents": imported.extents,
                "thrusters": len(ship.thrusters),
                "ports": [port.name for port in ship.ports],
                "pieces": sum(len(part.pieces) for part in ship.parts),
                "mean_error_mm": 1e3 * imported.mean_error,
                "max_error_mm": 1e3 * imported.max_error,
                "outside_files": list(map(str, imported.outside_files)),
                "notes": imported.notes,
            }
        )
        return
    size = " x ".join(f"{side:.4g}" for side in imported.extents)
    results.print(f"Wrote {out}: {size} m, {whole.mass:,.6g} kg", style="bold", soft_wrap=True)
    for note in imported.notes:
        results.print(f"- {note}", soft_wrap=True)
    results.print("Next: " + shell_command(["sim3d", "inspect", str(out)]), soft_wrap=True)
