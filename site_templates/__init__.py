"""The portal's Jinja templates. A package only so that `importlib.resources` finds them."""
