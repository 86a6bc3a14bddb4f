"""Joins the page's JavaScript modules into one script."""

import posixpath
import re

from reportgen.render.markup import asset

IMPORT = re.compile(r'^import (\{[^}]*\}) from "([\w./-]+)";$', re.MULTILINE)
COMMENT = re.compile(r"^ *(?://.*|/\*\*(?:(?!\*/)[\s\S])*\*/)\n", re.MULTILINE)  # On lines of its own.
EXPORT = re.compile(r"^export (?=(?:async function|function|class|const) (\w+))", re.MULTILINE)


def bundled_script() -> str:
    """Join the modules into one inline script, in which each keeps its own scope.

    Hosts that allow any script at all allow inline ones.
    """
    modules: dict[str, str] = {}

    def link(name: str) -> None:
        def imported(line: re.Match[str]) -> str:
            needed = posixpath.normpath(posixpath.join(posixpath.dirname(name), line[2]))
            if needed not in modules:
                link(needed)
            return f'const {line[1]} = modules["{needed}"];'

        source = COMMENT.sub("", asset(f"js/{name}"))
        body = EXPORT.sub("", IMPORT.sub(imported, source))
        assert not re.search(r"^(import|export) ", body, re.MULTILINE), f"{name} may use only named imports and exports"
        modules[name] = (
            f'modules["{name}"] = (() => {{\n{body}return {{ {", ".join(EXPORT.findall(source))} }};\n}})();'
        )

    link("main.js")
    return "\n".join(["const modules = {};", *modules.values()])
