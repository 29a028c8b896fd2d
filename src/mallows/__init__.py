"""Statistics on rankings, with guarantees.

The names in ``__all__`` and the module ``mallows.plot`` are the public API. Everything else may change.
"""

import lazy_loader

__version__ = "0.2.0"

# The names are listed in __init__.pyi. Each loads on first use, so a command pays only for the imports that it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
