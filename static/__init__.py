"""The portal's scripts and styles. A package only so that `importlib.resources` finds them."""
