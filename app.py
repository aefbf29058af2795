"""The app's entry: `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from hyperclust.ui.previews import ROUTES
from hyperclust.ui.startup import admit, lifespan

HERE = Path(__file__).parent


def main() -> None:
    """Draw the navigation and run the page that the URL names."""
    icon = str(HERE / "assets" / "icon.svg")
    st.set_page_config(page_icon=icon, layout="wide")
    st.logo(icon, size="large")
    home, *others = sorted((HERE / "pages").glob("*.py"))
    pages = [st.Page(home, title="hyperclust", default=True), *map(st.Page, others)]
    current = st.navigation(pages, position="top")
    admit()
    current.run()


# With a plain script, a deep link to a new server would bypass the navigation above.
app = st.App(main, lifespan=lifespan, routes=ROUTES)

if __name__ == "__main__":  # Streamlit's AppTest runs this file as a script.
    main()
