"""The entry script, which Streamlit runs before every page."""

from dashboard import warming

warming.wait()

from dashboard import frame  # noqa: E402

frame.show()
warming.for_later_pages()
