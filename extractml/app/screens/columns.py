"""The part of the table's screen that gives each column its role, label, unit, step and goal."""

from htmltools import Tag, TagChild, tags

from extractml.app import edits
from extractml.app import widgets as w
from extractml.app.opened import OpenedStudy
from extractml.app.screens.goals import goal_menu
from extractml.app.visit import Visit, action

_HEADERS = ("Column", "Role", "Name in the report", "Unit", "Smallest step, or goal")
_MOST_UNUSED = 60  # that are offered a role


def columns_card(opened: OpenedStudy) -> Tag:
    view = opened.view
    used = {header for headers in view.columns.values() for header in headers} | {view.batch_header}
    unused = [header for header in dict.fromkeys(view.table.columns) if header not in used][:_MOST_UNUSED]
    entries: list[tuple[str | None, tuple[str, ...]]] = [(None, (header,)) for header in unused]
    entries += [(name, view.columns.get(name, (name,))) for name in (*opened.config.factors, *opened.config.responses)]
    order = {header: place for place, header in enumerate(view.table.columns)}
    entries.sort(key=lambda entry: order.get(entry[1][0], len(order)))
    head = tags.thead(tags.tr([tags.th(header, scope="col") for header in _HEADERS]))
    body = tags.tbody([_line(opened, name, headers) for name, headers in entries])
    return w.card("Columns", tags.table(head, body, class_="form"))


def _line(opened: OpenedStudy, name: str | None, headers: tuple[str, ...]) -> Tag:
    config = opened.config
    title = ", ".join(headers)
    role = edits.role_of(config, name, headers[0])
    controls: list[TagChild] = [w.menu(f"Role of {title}", edits.ROLES, role, set_role, headers), None, None, None]
    if name:
        spec = getattr(config, edits.section_of(config, name))[name]
        controls[1] = w.text_field(f"Name of {title}", spec.label or opened.labels[name], describe, name, "label")
        if role != "category":
            controls[2] = w.text_field(f"Unit of {title}", spec.unit or opened.units[name], describe, name, "unit")
        if role == "factor":
            controls[3] = w.text_field(f"Step of {title}", spec.step, set_step, name, placeholder="any")
        if role == "response":
            controls[3] = goal_menu(opened, name, f"Goal of {title}")
    return tags.tr(tags.th(title, scope="row"), [tags.td(control) for control in controls], data_key=title)


@action
def set_role(visit: Visit, headers: list[str], role: str) -> None:
    opened = visit.opened()
    readers = {name: (name,) for name in (*opened.config.factors, *opened.config.responses)} | opened.view.columns
    name = next((name for name, read in readers.items() if list(read) == headers), None)
    visit.edit(edits.role_changes(opened.config, name, headers, role))


@action
def describe(visit: Visit, name: str, key: str, text: str) -> None:
    before = visit.opened()
    visit.edit({(edits.section_of(before.config, name), name, key): text.strip() or None})
    after = visit.opened()
    if _is_share(after, name) and not _is_share(before, name):
        change = "now counts as a percentage of a whole, which cannot pass 100"
    elif _is_share(before, name) and not _is_share(after, name):
        change = "no longer counts as a percentage of a whole, and may pass 100"
    else:
        return
    visit.message = ("done", f"{after.labels[name]} {change}. The models will be fitted accordingly.")


def _is_share(opened: OpenedStudy, name: str) -> bool:
    dataset = opened.view.dataset
    return dataset is not None and any(response.share for response in dataset.responses if response.name == name)


@action
def set_step(visit: Visit, name: str, text: str) -> None:
    visit.edit({(edits.section_of(visit.opened().config, name), name, "step"): edits.number_in(text)})
