import subprocess
import sys


def test_without_the_extra_the_command_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setattr("extractml.cli.app.find_spec", lambda name: None)
    done = cli("app", "--no-browser")
    assert done.status == 2 and '".[app]"' in done.err


def test_the_other_commands_import_nothing_of_the_app():
    code = "import sys, extractml.cli.main, extractml.api.optimize; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "extractml.cli.app" in imported
    assert not {"extractml.app", "shiny", "plotly", "starlette", "ruamel.yaml"} & set(imported)
