"""The app. The pieces that pages share are here, and each page has a folder below.

A page's folder holds `inputs.py` (controls to data), `views.py` (data to `View` records) and, if the
page has any, `presets.py`.
"""
