"""Self-contained HTML pages, from the templates beside this file."""

from pathlib import Path

from chiasm.view.lettering import visible
from chiasm.view.svg import svg


def page(template: str, **values: object) -> str:
    """Renders a template. Strings are escaped, unless the template marks them `safe`."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"visible": visible, "svg": svg}
    return environment.get_template(template).render(values)
