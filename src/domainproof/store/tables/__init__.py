"""The schema, one module per subject."""

import importlib
import pkgutil

# Tables refer to one another across modules, so they are only usable together.
for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
