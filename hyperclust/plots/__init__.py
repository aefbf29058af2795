"""Results as Plotly figures. Nothing here needs Streamlit, so a notebook can use them."""
