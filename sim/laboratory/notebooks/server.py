"""JupyterLab as the lab runs it: for this machine alone, and until standard input closes."""

import os
import secrets
import sys
import tempfile
import threading

from jupyterlab.labapp import LabApp

from sim.laboratory.messages import announce

_PAGE = "lab/tree/lab.ipynb"


def serve(folder: str, scratch: str, opens_browser: bool) -> None:
    # As arguments, these outrank any Jupyter configuration that the machine has.
    options = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.root_dir": folder,
        "ServerApp.allow_root": os.name == "posix" and os.geteuid() == 0,
        "ServerApp.log_level": "ERROR",
        "IdentityProvider.token": (token := f"t{secrets.token_hex(24)}"),
        "KernelSpecManager.allowed_kernelspecs": "python3",
        "LabApp.open_browser": opens_browser,
        "LabApp.log_level": "ERROR",
        "LabApp.default_url": f"/{_PAGE}",
        "LabApp.workspaces_dir": scratch,
        "LabApp.news_url": None,
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "LabApp.extension_manager": "readonly",
    }
    server = LabApp.initialize_server([f"--{name}={value}" for name, value in options.items()])

    def stop_with_input() -> None:
        os.read(sys.stdin.fileno(), 1)
        server.io_loop.add_callback(server.stop)

    threading.Thread(target=stop_with_input, daemon=True).start()
    announce(f"{server.connection_url}{_PAGE}?token={token}", opens_browser)
    server.start()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as workspaces:
        serve(sys.argv[1], workspaces, sys.argv[2] == "True")
