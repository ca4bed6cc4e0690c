"""Prints docs/options.md from the options that the built package declares."""

from itertools import groupby

from cesium_terrain import Option, describe, options

INTRODUCTION = """\
# Every option

An option has one name everywhere. `HEIGHT_FIELD` is `-oo HEIGHT_FIELD=roof` in GDAL's programs,
`--height-field roof` in `cesium-terrain`, and `height_field="roof"` in Python. `NO` for one that is on
by default is a flag such as `--no-outlines`. `cesium-terrain COMMAND --help` lists a command's own.
Those of `shade`, but for its output's, are also the open options of `TerrainShade:`, and `sample` also
takes those for opening a tileset. The options of `serve` are on [its page](serving.md).

`plugin/packaging/option_tables.py` prints this page from the options' declarations."""

# A set of options that several commands share is listed once, under the first.
COMMANDS = {
    "Opening a tileset": options.OpenOptions,
    "`sample`": options.DrapeOptions,
    "`tile`": options.TileOptions,
    "`copy`": options.CopyOptions,
    "`check`": options.CheckOptions,
    "`shade`": options.ShadeFileOptions,
    "`view`": options.ViewOptions,
    "`study`": options.StudyOptions,
    "`sunlight`": options.SunlightOptions,
}


def row(option: Option) -> str:
    takes = {bool: "`YES` or `NO`", int: "A whole number", float: "A number"}
    values = ", ".join(f"`{choice}`" for choice in option.choices) or next(
        (words for kind, words in takes.items() if option.type is kind), "Text"
    )
    if option.range:
        values += " from {:.9g} to {:.9g}".format(*option.range)
    meaning = option.help.replace("|", "\\|")
    return f"| `{option.name}` | {values} | {meaning} |"


def page() -> str:
    parts = [INTRODUCTION]
    listed: dict[tuple[str, str], str] = {}
    for command, keywords in COMMANDS.items():
        parts.append(f"## {command}")
        own = []
        shared: dict[str, list[str]] = {}
        for option in describe(keywords).values():
            first = listed.setdefault((option.name, option.help), command)
            if first == command:
                own.append(option)
            else:
                shared.setdefault(first, []).append(f"`{option.name}`")
        for group, members in groupby(own, lambda option: option.group):
            head = [f"| {group or 'Option'} | Takes | Meaning |", "|---|---|---|"]
            parts.append("\n".join([*head, *map(row, members)]))
        parts += [
            f"As for {first[0].lower()}{first[1:]}: {', '.join(names)}."
            for first, names in shared.items()
        ]
    return "\n\n".join(parts)


if __name__ == "__main__":
    print(page())
